// SPDX-License-Identifier: GPL-2.0-only
/* The table of trials. yescheck(1) lists them. */
#include <math.h>

#include "check/transfer/pace.h"
#include "lib/cli.h"
#include "trials.h"

#define LENGTHS(...)	((const uint64_t[]){ __VA_ARGS__, UNKNOWN })
#define ON_BOTH(...)	.on_pipes = LENGTHS(__VA_ARGS__), .on_tcp = LENGTHS(__VA_ARGS__)

/* The usual lengths of a trial's stream. */
#define SMALL		1000
/* This is more than a relay's buffer, and less than a LARGE_PIPE holds. */
#define MEDIUM		200003
/* This is more than the kernel's buffers for two connections hold. */
#define LARGE		12000017
/* This is a whole number of periods, so that the stream can be cut short after any of them. */
#define OVER_4_GIB	(65600ULL * PERIOD)
#define LONG_SECONDS	10

static const struct run_policy plain_policy = {
	.limits = { .at_first = { 15, 600 }, .later = { 15, 600 }, .daemon = 1 },
	.with_device = true,
};

/* With a small socket buffer, a slow reader blocks the proxy sooner. */
static const struct run_policy trial_policy = {
	.limits = { .at_first = { 15, 30 }, .later = { 4, 10 }, .daemon = INFINITY },
	.quiet = true,
	.socket_buffer = 64 << 10,
};

static const struct run_policy long_policy = {
	.limits = { .at_first = { 15, 600 }, .later = { 4, 600 }, .daemon = INFINITY },
	.with_device = true,
	.quiet = true,
};

static const uint64_t sizes[] = {
	0, 1, 3, 5, 7, 9, 15, 17, 31, 33, 63, 65, 127, 129, 255, 257, 511, 513, 1023, 1025, 2047,
	2049, 4095, 4097, 8191, 8193, 16383, 16385, 32767, 32769, 65535, 65537, 131071, 131073,
	262143, 262145, 524287, 524289, 1048575, 1048577, UNKNOWN
};

#define LINE_OVER(kib)	AROUND_LINE((kib) * 1024 + 1)

static const uint64_t long_lines[] = {
	LINE_OVER(1), LINE_OVER(2), LINE_OVER(4), LINE_OVER(8), LINE_OVER(16), LINE_OVER(32),
	LINE_OVER(64), LINE_OVER(128), LINE_OVER(256), LINE_OVER(512), LINE_OVER(1024),
	LINE_OVER(2048), LINE_OVER(4096), LINE_OVER(8192), LINE_OVER(16384), UNKNOWN
};

static const struct trial trials[] = {
	[PLAIN_RUN] = {
		.setup = { .policy = &plain_policy, .pace.feed = feed_at_full_speed,
			   .exchange = send_both_ways_and_half_close },
	}, [FIRST_RUN] = {
		{ .name = "plain", .action = "It was fed a few lines of letters, with no trial.",
		  .cause = "it is no relay, or it lacks an option that makes it one." },
		.setup.tries_new_client = true, ON_BOTH(SMALL),
	}, {
		{ .name = "sizes",
		  .action = "It was fed no bytes, one, and lengths just off each power of two.",
		  .cause = "the last, partial block is dropped." },
		.on_pipes = sizes, .on_tcp = sizes + 1,
	}, {
		{ .name = "binary",
		  .action = "It was fed all 256 values, with no newline at the end.",
		  .cause = "strlen() on data, 0xFF taken for EOF, or text mode." },
		.make_content = make_binary, ON_BOTH(MEDIUM),
	}, {
		{ .name = "pieces",
		  .action = "It was fed a byte order mark, UTF-8 and CRLF, a few bytes at a time.",
		  .cause = "the text is decoded, or a short read is taken for a full one." },
		.setup.pace.piece = 2, .make_content = make_text, ON_BOTH(TEXT_SIZE),
	}, {
		{ .name = "slow",
		  .action = "Its output was read slowly, and was full when its input ended.",
		  .cause = "it exits before its last write, or leaves bytes in a splice pipe." },
		.setup = { .pace.drain = read_slowly, .input = LARGE_PIPE, .output = SMALL_PIPE },
		.on_pipes = LENGTHS(MEDIUM), .on_tcp = LENGTHS(LARGE),
		.second_exchange = send_and_close_client,
	}, {
		{ .name = "non-blocking output",
		  .action = "Its output was one page, non-blocking, and read slowly.",
		  .cause = "a short write, or EAGAIN, is taken for a whole write.",
		  .requirement = MAY_GIVE_UP },
		.setup = { .pace.drain = read_slowly, .output = NON_BLOCKING_PIPE },
		.on_pipes = LENGTHS(20011),
	}, {
		{ .name = "non-blocking input",
		  .action = "Its input was non-blocking, and ran dry between pieces.",
		  .cause = "EAGAIN is taken for the end.", .requirement = MAY_GIVE_UP },
		.setup = { .pace = { .piece = 1500, .awaits_read = true },
			   .input = NON_BLOCKING_PIPE },
		.on_pipes = LENGTHS(3001),
	}, {
		{ .name = "stopped",
		  .action =
			"It was stopped and continued inside a write, which then returns short.",
		  .cause = "a short write is taken for a whole one.", .requirement = MAY_GIVE_UP },
		.setup = { .pace = { .drain = read_slowly, .stops = true }, .input = LARGE_PIPE,
			   .output = SMALL_PIPE },
		.on_pipes = LENGTHS(MEDIUM), .on_tcp = LENGTHS(LARGE),
		/* A pipe never splits a write of 4 KiB, but a socket does. */
		.second_output = TCP_SOCKET,
	}, {
		{ .name = "interrupted",
		  .action = "It was stopped and continued inside a read, which then gives EINTR.",
		  .cause = "EINTR is taken for the end.", .requirement = MAY_GIVE_UP },
		.setup = { .pace = { .piece = 1500, .stops = true, .awaits_read = true },
			   .input = TIMED_SOCKET },
		.on_pipes = LENGTHS(3001),
	}, {
		{ .name = "read error",
		  .action = "Its input gave good bytes, and then EIO for ever.",
		  .cause = "an error is taken for the end.",
		  .hang_cause = "an error is tried again for ever.", .requirement = MUST_FAIL },
		.setup.input = FAILING_FILE, .on_pipes = LENGTHS(MEDIUM),
	}, {
		{ .name = "splice error",
		  .action = "Its input was /dev/yes, which splices, and ended in EIO.",
		  .cause = "an error from splice() is taken for the end.",
		  .hang_cause = "an error is tried again for ever.", .requirement = MUST_FAIL },
		.setup.input = FAILING_DEVICE, .on_pipes = LENGTHS(MEDIUM),
	}, {
		{ .name = "write error", .action = "Its output was /dev/full.",
		  .cause = "the result of a write, or of the last flush, is ignored.",
		  .hang_cause = "an error is tried again for ever.", .requirement = MUST_FAIL },
		.setup.output = FAILING_DEVICE, .on_pipes = LENGTHS(100, MEDIUM),
	}, {
		{ .name = "closed reader",
		  .action = "Its reader left while SIGPIPE was ignored, and its input went on.",
		  .cause = "EPIPE is ignored.", .hang_cause = "EPIPE is tried again for ever.",
		  .requirement = MUST_END },
		.setup.pace.drain = close_reader_early, .make_content = make_incompressible,
		.on_pipes = LENGTHS(32 << 20),
	}, {
		{ .name = "held",
		  .action = "Its output was kept by reference, and read only at the end.",
		  .cause = "memory is used again after vmsplice()." },
		.setup.pace = { .drain = read_at_the_end, .piece = 60000 },
		.on_pipes = LENGTHS(15 * MEDIUM),
	}, {
		{ .name = "duplex",
		  .action = "The server sent each byte back while more were on their way.",
		  .cause = "the two directions share a buffer.",
		  .hang_cause = "one direction waits for the other." },
		.setup.exchange = send_to_our_echo, .on_tcp = LENGTHS(LARGE),
	}, {
		{ .name = "full disk",
		  .action = "Its output was a file that took some bytes, and then no more.",
		  .cause = "the result of the last write, or of a short one, is ignored.",
		  .hang_cause = "an error is tried again for ever.", .requirement = MUST_FAIL },
		.setup.output = FAILING_FILE, .on_pipes = LENGTHS(FULL_DISK_SIZE + 10, MEDIUM),
	}, {
		{ .name = "long lines",
		  .action = "It was fed ever longer lines, from 1 KiB to 16 MiB.",
		  .cause = "it reads lines into a buffer of limited size, and ignores an overflow.",
		  .requirement = MAY_GIVE_UP },
		.make_content = make_long_line, .on_pipes = long_lines, .on_tcp = long_lines,
		.make_control = make_letters,
		.control_cause = "the size of the stream, since short lines fail in the same way.",
	}, {
		{ .name = "zeros",
		  .action = "It was fed long runs of zeros, aligned and not, and at the very end.",
		  .cause = "zeros are skipped as a hole, which nothing then makes." },
		.make_content = make_zeros, ON_BOTH(1 << 20), .second_output = REGULAR_FILE,
		.needs_to_pass = "long lines", .make_control = make_long_line,
		.control_cause = "a run of zeros is a long line, and one of letters fails too.",
	}, {
		{ .name = "idle", .action = "It had no input for two seconds, in mid-stream.",
		  .cause = "a timeout is taken for the end." },
		.setup.pace.feed = feed_with_a_pause, ON_BOTH(2 * SMALL),
	}, {
		{ .name = "round trips",
		  .action = "It was fed one line, and no more until that had come out.",
		  .cause = "a short read is taken for the end." },
		.setup = { .pace = { .feed = feed_in_round_trips, .piece = LINE_SIZE },
			   .exchange = send_both_ways },
		ON_BOTH(4 * LINE_SIZE),
	}, {
		{ .name = "text",
		  .action = "It was fed a byte order mark, UTF-8 and CRLF, all at once.",
		  .cause = "the text is decoded, and the mark is dropped." },
		.make_content = make_text, ON_BOTH(TEXT_SIZE),
	}, {
		{ .name = "empty input", .action = "It had no input for a while.",
		  .cause = "a short read is taken for the end.",
		  .note = "it spins while its input is empty" },
		.setup.pace = { .feed = feed_and_watch, .watches = true }, ON_BOTH(2 * SMALL),
		.second_input = NON_BLOCKING_PIPE,
	}, {
		{ .name = "full output", .action = "Its output was not read for a while.",
		  .cause = "it exits before its last write, or leaves bytes in a splice pipe.",
		  .note = "it spins while its output is full" },
		.setup = { .pace = { .drain = watch_and_read, .watches = true },
			   .output = SMALL_PIPE },
		.on_pipes = LENGTHS(MEDIUM), .on_tcp = LENGTHS(LARGE),
		.second_output = NON_BLOCKING_PIPE,
	}, {
		{ .name = "long",
		  .action = "It was fed over 4 GiB, or what it took in ten seconds.",
		  .cause = "a count overflows, or a limit on size ends the stream in silence." },
		.setup = { .policy = &long_policy,
			   .pace = { .feed = feed_at_full_speed, .seconds = LONG_SECONDS } },
		ON_BOTH(OVER_4_GIB),
	}, {
		{ .name = "crowd",
		  .action = "Eight connections were busy at once, and each was read late.",
		  .cause = "the connections share a buffer, or a splice pipe.",
		  .hang_cause = "one connection waits for another.",
		  .note = "it did not serve eight connections at once, so clients wait or fail" },
		.setup = { .pace.drain = read_slowly, .exchange = send_from_many_clients },
		.on_tcp = LENGTHS(LARGE / 2),
	}, {
		{ .name = "greeting",
		  .action = "The server spoke first, before the client sent a byte.",
		  .cause = "what the server sends before the client's first bytes is discarded.",
		  .note = "a server's greeting waits until the client speaks, so SMTP would hang" },
		.setup.exchange = greet_client, .on_tcp = LENGTHS(SMALL), .needs_server = true,
	}, {
		{ .name = "half-close",
		  .action = "The client ended its half, and then the server replied.",
		  .cause = "the end of one direction is taken for the end of both." },
		.setup.exchange = reply_after_half_close, .on_tcp = LENGTHS(SMALL),
	}, {
		{ .name = "late reply",
		  .action =
			"The client ended its half, and the server replied three seconds later.",
		  .cause = "a timer starts when one direction ends, and cuts the other short.",
		  .note = "a client that ends its half loses a reply that takes three seconds" },
		.setup.exchange = reply_late, .on_tcp = LENGTHS(SMALL), .needs_server = true,
		.needs_to_pass = "half-close",
	}, {
		{ .name = "reset",
		  .action = "The server reset a connection in mid-stream, and then a client did.",
		  .cause = "an error is taken for data.", .hang_cause = "the error is ignored.",
		  .note = "a server's reset becomes a clean end, so a cut reply looks whole" },
		.setup.exchange = reset_server, .on_tcp = LENGTHS(SMALL), .needs_server = true,
	},
};

const int trial_count = ARRAY_SIZE(trials);

struct trial get_trial(int index)
{
	struct trial trial = trials[index];
	struct setup *setup = &trial.setup;

	if (!trial.make_content)
		trial.make_content = make_letters;
	if (!setup->policy)
		setup->policy = &trial_policy;
	if (!setup->exchange)
		setup->exchange = send_and_close_server;
	if (!setup->pace.drain)
		setup->pace.drain = read_at_full_speed;
	if (!setup->pace.feed) {
		setup->pace.preload = preload;
		setup->pace.feed = feed_in_pieces;
	}
	return trial;
}
