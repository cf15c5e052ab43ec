// SPDX-License-Identifier: GPL-2.0-only
/*
 * The producers that need no --peer option: classic ways to write yes, sources that show a limit,
 * and the programs that do whole jobs.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/uio.h>
#include <unistd.h>

#include "bench/system/memory.h"
#include "bench/system/process.h"
#include "builtins.h"
#include "launch.h"
#include "lib/device.h"
#include "lib/io.h"

/* Each by_...() function is a producer, and returns only if its output fails. */

static char *block_of_y(size_t size)
{
	return block_of_lines(DEFAULT_LINE, size);
}

static void by_putc(const struct row *row)
{
	while (putc('y', stdout) != EOF && putc('\n', stdout) != EOF)
		;
}

static void by_printf(const struct row *row)
{
	/* The compiler would turn "%s\n" into puts(). */
	while (printf("%s%c", "y", '\n') > 0)
		;
}

/* A blocking write to a pipe is never short, since no signal is caught. */
static void write_blocks(size_t size, size_t misalignment)
{
	char *block = (char *)allocate(size + misalignment) + misalignment;

	repeat_line(DEFAULT_LINE, block, size);
	while (write(STDOUT_FILENO, block, size) > 0)
		;
}

static void by_write_2(const struct row *row)
{
	write_blocks(2, 0);
}

static void by_write_8k(const struct row *row)
{
	write_blocks(8 * KIB, 0);
}

static void by_write_128k(const struct row *row)
{
	write_blocks(128 * KIB, 0);
}

static void by_unaligned_write(const struct row *row)
{
	write_blocks(128 * KIB, 1);
}

static void by_chunk_write(const struct row *row)
{
	write_blocks(row->chunk, 0);
}

static void write_vectors(int count)
{
	struct iovec vectors[IOV_MAX] = { { block_of_y(8 * KIB), 8 * KIB } };

	for (int i = 1; i < count; i++)
		vectors[i] = vectors[0];
	while (writev(STDOUT_FILENO, vectors, count) > 0)
		;
}

static void by_writev_20(const struct row *row)
{
	write_vectors(20);
}

static void by_writev_1024(const struct row *row)
{
	write_vectors(1024);
}

/* vmsplice() takes only whole pages here, so each call may start at the start of the block. */
static void by_vmsplice(const struct row *row)
{
	struct iovec block = { block_of_y(MIB), MIB };

	grow_pipe(STDOUT_FILENO, MIB / getpagesize());
	while (vmsplice(STDOUT_FILENO, &block, 1, 0) > 0)
		;
}

static int open_with_buffer_size(const struct row *row)
{
	struct yesdev_config config = { .flags = YESDEV_BUFFER, .buffer_size = row->chunk };
	int device = open_stream(DEFAULT_LINE, config);

	if (device < 0)
		fail(errno, YESDEV_PATH);
	return device;
}

static void by_device_splice(const struct row *row)
{
	int device = open_with_buffer_size(row);

	while (splice(device, NULL, STDOUT_FILENO, NULL, GIB, 0) > 0)
		;
}

/* Fills a pipe with references to one of the device's buffers, and then tees that pipe for ever. */
static void by_device_tee(const struct row *row)
{
	int device = open_with_buffer_size(row);
	int buffer[2], batch[2];
	size_t slots;
	ssize_t size;

	make_pipe(buffer);
	make_pipe(batch);
	grow_pipe(buffer[1], row->chunk / getpagesize());
	size = splice(device, NULL, buffer[1], NULL, row->chunk, 0);
	if (size <= 0)
		return;
	slots = grow_pipe(batch[1], row->pipe_size / getpagesize());
	for (size_t i = 0; i < slots; i++) {
		/* If each tee() takes several slots, the pipe is full early. */
		if (tee(buffer[0], batch[1], size, SPLICE_F_NONBLOCK) < 0 && errno != EAGAIN)
			return;
	}
	while (tee(batch[0], STDOUT_FILENO, GIB, 0) >= 0)
		;
}

#define BUILTIN(name_, group_, function, ...) \
	{ .name = name_, .role = EXTRA, .group = group_, .start = start_builtin, \
	  .builtin = function, __VA_ARGS__ }

const struct producer builtins[] = {
	BUILTIN("putc", "classic", by_putc),
	BUILTIN("printf", "classic", by_printf),
	BUILTIN("write-2", "classic", by_write_2),
	BUILTIN("write-8K", "classic", by_write_8k),
	BUILTIN("write-128K", "classic", by_write_128k),
	BUILTIN("write-128K-unaligned", "classic", by_unaligned_write),
	BUILTIN("writev-20", "classic", by_writev_20),
	BUILTIN("writev-1024", "classic", by_writev_1024),
	BUILTIN("vmsplice", "stand-in", by_vmsplice),
	BUILTIN("write", NULL, by_chunk_write),
	BUILTIN("device-splice", "device-buffers", by_device_splice, .needs_device = true),
	BUILTIN("device-tee", "device-buffers", by_device_tee, .needs_device = true),
	{ "/dev/yes", SUBJECT, .start = open_source, .path = YESDEV_PATH, .needs_device = true },
	{ "/dev/zero", SUBJECT, .start = open_source, .path = "/dev/zero" },
	{ "limit-file", LIMIT, .start = open_small_file },
	{ "limit-zero", LIMIT, .start = open_source, .path = "/dev/zero" },
	{ "limit-copy", LIMIT, .start = open_nothing },
	{ "limit-device", LIMIT, .start = open_source, .path = YESDEV_PATH, .needs_device = true },
	{ "checked", SUBJECT, .start = NULL },
	{ "unchecked", PEER, .start = NULL },
	{ "memcpy", PEER, .start = open_nothing },
	/* These do whole jobs. */
	{ "yesfeed", SUBJECT, .program = "yesfeed" },
	{ "expect", PEER, .program = "expect", .version_option = "-v" },
	{ "script", PEER, .program = "script" },
	{ "yescheck", SUBJECT, .program = "yescheck" },
	{ "to-null", PEER, .program = "dd" },
	{ "to-pipe", SUBJECT, .program = "pv" },
	{ "untapped", PEER, .program = "pv" },
	{ "fio", PEER, .program = "fio" },
	{}
};
