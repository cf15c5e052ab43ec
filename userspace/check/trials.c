// SPDX-License-Identifier: GPL-2.0-only
/* The trials. yescheck(1) lists them. */
#include "trials.h"

#define LENGTHS(...)	((const uint64_t[]){ __VA_ARGS__, UNKNOWN_LENGTH })
/* More than a relay's buffer, and less than a WIDE_PIPE holds. */
#define SOME		200003
/* More than the kernel's buffers for two connections hold. */
#define PLENTY		12000017

static const uint64_t sizes[] = {
	0, 1, 3, 5, 7, 9, 15, 17, 31, 33, 63, 65, 127, 129, 255, 257, 511, 513, 1023, 1025, 2047,
	2049, 4095, 4097, 8191, 8193, 16383, 16385, 32767, 32769, 65535, 65537, 131071, 131073,
	262143, 262145, 524287, 524289, 1048575, 1048577, UNKNOWN_LENGTH
};

const struct trial trials[] = {
	{ "sizes", "It was fed no bytes, one, and lengths just off each power of two.",
	  "the last, partial block is dropped.",
	  .lengths = sizes, .on_sockets = sizes + 1 },
	{ "binary", "It was fed all 256 values, with no newline at the end.",
	  "strlen() on data, 0xFF taken for EOF, or text mode.",
	  .make_pattern = make_binary_pattern, .lengths = LENGTHS(SOME),
	  .on_sockets = LENGTHS(SOME) },
	{ "pieces", "It was fed UTF-8 and CRLF, a few bytes at a time.",
	  "each piece is decoded alone, or a short read is taken for a full one or the end.",
	  .make_pattern = make_text_pattern, .lengths = LENGTHS(TEXT_SIZE),
	  .on_sockets = LENGTHS(TEXT_SIZE), .piece = 2 },
	{ "slow", "Its output was read slowly, and was full when its input ended.",
	  "it exits before its last write, or leaves bytes in a splice pipe.",
	  .input = WIDE_PIPE, .output = NARROW_PIPE, .lengths = LENGTHS(SOME),
	  .on_sockets = LENGTHS(PLENTY), .drain = read_slowly },
	{ "non-blocking output", "Its output was one page, non-blocking, and read slowly.",
	  "a short write, or EAGAIN, is taken for a whole write.",
	  .output = NON_BLOCKING_PIPE, .lengths = LENGTHS(20011), .drain = read_slowly,
	  .duty = MAY_GIVE_UP },
	{ "non-blocking input", "Its input was non-blocking, and ran dry between pieces.",
	  "EAGAIN is taken for the end.",
	  .input = NON_BLOCKING_PIPE, .lengths = LENGTHS(3001), .piece = 1500,
	  .duty = MAY_GIVE_UP },
	{ "stopped", "It was stopped and continued inside a write, which then returns short.",
	  "a short write is taken for a whole one.",
	  .input = WIDE_PIPE, .output = NARROW_PIPE, .lengths = LENGTHS(SOME),
	  .on_sockets = LENGTHS(PLENTY), .stops = true, .drain = read_slowly,
	  .on_tcp_too = true, .duty = MAY_GIVE_UP },
	{ "interrupted", "It was stopped and continued inside a read, which then gives EINTR.",
	  "EINTR is taken for the end.",
	  .input = TIMED_SOCKET, .lengths = LENGTHS(3001), .piece = 1500, .stops = true,
	  .duty = MAY_GIVE_UP },
	{ "read error", "Its input gave good bytes, and then EIO for ever.",
	  "an error is taken for the end, or is tried again for ever.",
	  .input = FAILING_FILE, .lengths = LENGTHS(SOME), .duty = MUST_FAIL },
	{ "splice error", "Its input was /dev/yes, which splices, and ended in EIO.",
	  "an error from splice() is taken for the end.",
	  .input = FAILING_DEVICE, .lengths = LENGTHS(SOME), .duty = MUST_FAIL },
	{ "write error", "Its output was /dev/full.",
	  "the result of a write, or of the last flush, is ignored.",
	  .output = FAILING_DEVICE, .lengths = LENGTHS(100, SOME), .duty = MUST_FAIL },
	{ "closed reader", "Its reader left while SIGPIPE was ignored, and its input went on.",
	  "EPIPE is ignored.",
	  .lengths = LENGTHS(32 << 20), .drain = leave_early, .duty = MUST_END },
	{ "held", "Its output was kept by reference, and read only at the end.",
	  "memory is used again after vmsplice().",
	  .lengths = LENGTHS(15 * SOME), .piece = 60000, .drain = read_at_the_end },
	{ "duplex", "The server sent each byte back while more were on their way.",
	  "the two directions share a buffer, or one waits for the other.",
	  .on_sockets = LENGTHS(PLENTY), .echoes = true },
	{}
};
