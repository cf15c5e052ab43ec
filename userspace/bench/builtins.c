// SPDX-License-Identifier: GPL-2.0-only
/* Producers that are part of this program. Each returns only if its output fails. */
#include <fcntl.h>
#include <limits.h>
#include <sys/uio.h>
#include <unistd.h>

#include "bench.h"
#include "lib/device.h"
#include "lib/io.h"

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

static void by_sized_write(const struct row *row)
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

/* It stops only between pages, so each call may start at the block's start. */
static void by_vmsplice(const struct row *row)
{
	struct iovec block = { block_of_y(MIB), MIB };

	fcntl(STDOUT_FILENO, F_SETPIPE_SZ, MIB);
	while (vmsplice(STDOUT_FILENO, &block, 1, 0) > 0)
		;
}

static int open_sized(const struct row *row)
{
	struct yesdev_config config = { .flags = YESDEV_BUFFER, .buffer_size = row->chunk };

	return open_stream(DEFAULT_LINE, config);
}

static void by_device_splice(const struct row *row)
{
	int device = open_sized(row);

	while (splice(device, NULL, STDOUT_FILENO, NULL, GIB, 0) > 0)
		;
}

static void by_device_tee(const struct row *row)
{
	int buffer[2], batch[2];
	ssize_t size;

	make_pipe(buffer);
	make_pipe(batch);
	grow_pipe(buffer[1], row->chunk / getpagesize());
	size = splice(open_sized(row), NULL, buffer[1], NULL, row->chunk, 0);
	if (size <= 0)
		return;
	for (size_t slots = grow_pipe(batch[1], row->pipe_size / getpagesize()); slots; slots--)
		tee(buffer[0], batch[1], size, SPLICE_F_NONBLOCK);
	while (tee(batch[0], STDOUT_FILENO, GIB, 0) >= 0)
		;
}

const struct producer builtins[] = {
	{ .name = "putc", .kind = CLASSIC, .builtin = by_putc },
	{ .name = "printf", .kind = CLASSIC, .builtin = by_printf },
	{ .name = "write-2", .kind = CLASSIC, .builtin = by_write_2 },
	{ .name = "write-8K", .kind = CLASSIC, .builtin = by_write_8k },
	{ .name = "write-128K", .kind = CLASSIC, .builtin = by_write_128k },
	{ .name = "write-128K-unaligned", .kind = CLASSIC, .builtin = by_unaligned_write },
	{ .name = "writev-20", .kind = CLASSIC, .builtin = by_writev_20 },
	{ .name = "writev-1024", .kind = CLASSIC, .builtin = by_writev_1024 },
	{ .name = "vmsplice", .kind = STAND_IN, .builtin = by_vmsplice },
	{ .name = "write", .kind = SIZED_WRITE, .builtin = by_sized_write },
	{ .name = "device-splice", .kind = SIZED_DEVICE, .builtin = by_device_splice,
	  .needs_device = true },
	{ .name = "device-tee", .kind = SIZED_DEVICE, .builtin = by_device_tee,
	  .needs_device = true },
	{ .name = "/dev/yes", .kind = SOURCE, .path = YESDEV_PATH, .needs_device = true },
	{ .name = "/dev/zero", .kind = SOURCE, .path = "/dev/zero" },
	{ .name = "limit-file", .kind = FILE_LIMIT },
	{ .name = "limit-zero", .kind = ZERO_LIMIT },
	{ .name = "limit-copy", .kind = COPY_LIMIT },
	{ .name = "checked", .kind = CHECK },
	{ .name = "unchecked", .kind = PLAIN_ENDS | REFERENCE },
	{ .name = "memcpy", .kind = SOURCE | REFERENCE },
	{}
};
