// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "batch.h"
#include "lib/clock.h"
#include "lib/device.h"
#include "lib/io.h"

/* A Unix socket keeps at most this much in one compound page. */
#define SOCKET_BUFFER	(32 << 10)
/* Pieces have this much memory, so that two CPUs work on different pages. Half is slower. */
#define PIECES_SIZE	(512 << 10)
#define PIECES_SLOTS	64
#define TIMED_COPIES	8
/* An uneven buffer must be no simple fraction of a whole one. */
#define UNEVEN(size)	MAX((size) * 5 / 7 & ~(size_t)4095, 4096)

size_t open_pipe(int ends[2], size_t slots)
{
	ends[0] = -1;
	ends[1] = -1;
	return pipe2(ends, O_CLOEXEC) ? 0 : grow_pipe(ends[1], slots);
}

/* The caller closes the descriptor. */
int open_device(const struct stream *stream, size_t buffer_size)
{
	struct yesdev_config config = { .flags = buffer_size ? YESDEV_BUFFER : 0,
					.buffer_size = buffer_size };

	return stream->device ? dup(*stream->device) : open_stream(stream->line, config);
}

static struct batch seal(const int ends[2], size_t size, size_t slots, bool repeats)
{
	close(ends[1]);
	if (size)
		return (struct batch){ ends[0], size, slots, repeats };
	close(ends[0]);
	return NO_BATCH;
}

/*
 * Adds up to @size bytes from @device, in pieces of @piece, and closes it. Without it they come
 * through a socket, which gives the largest buffers there are: pages would be a third as fast.
 */
static struct batch load(const struct stream *stream, int device, size_t size, size_t piece,
			 size_t slots)
{
	int source[2] = { device, -1 }, loading[2], ends[2];
	char *lines = device < 0 ? malloc(size) : NULL;
	loff_t total = 0;
	size_t count = 0;

	if (lines)
		repeat_line(stream->line, lines, size);
	if (lines && piece == (size_t)getpagesize())
		open_pipe(source, 1);
	else if (lines)
		socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, source);
	/* A splice is cut to a page for each free slot, so each piece comes by an empty pipe. */
	open_pipe(loading, howmany(piece, getpagesize()));
	open_pipe(ends, slots);
	for (ssize_t got; (size_t)total < size; count++) {
		got = MIN(piece, size - total);
		if (lines && write(source[1], lines + total, got) != got)
			break;
		got = splice(source[0], lines ? NULL : &(loff_t){ total }, loading[1], NULL, got,
			     SPLICE_F_NONBLOCK);
		if (got <= 0 ||
		    splice(loading[0], NULL, ends[1], NULL, got, SPLICE_F_NONBLOCK) != got)
			break;
		total += got;
	}
	for (int i = 0; i < 2; i++) {
		close(source[i]);
		close(loading[i]);
	}
	free(lines);
	return seal(ends, total - total % stream->line.size, count, false);
}

/* Puts the first @size bytes of @source in each of @slots, if they are in one buffer. */
static struct batch repeat(struct batch source, size_t size, size_t slots)
{
	size_t filled = 0;
	int ends[2];

	slots = open_pipe(ends, slots);
	while (filled < slots && tee(source.fd, ends[1], size, SPLICE_F_NONBLOCK) == (ssize_t)size)
		filled++;
	return seal(ends, filled * size, filled, true);
}

struct batch load_repeats(const struct stream *stream, size_t buffer_size, size_t slots)
{
	int device = open_device(stream, 0), page = getpagesize(), one[2];
	size_t size = device < 0 ? MIN(buffer_size, SOCKET_BUFFER) : buffer_size;
	struct batch loaded = load(stream, device, size, size, FEW_SLOTS), batch = NO_BATCH;
	ssize_t first = 0;

	/* A pipe of one slot takes the first buffer alone, and so tells its size. */
	if (open_pipe(one, 1) && fcntl(one[1], F_SETPIPE_SZ, page) == page)
		first = tee(loaded.fd, one[1], size, SPLICE_F_NONBLOCK);
	if (first > 0 && whole_groups(stream->line, first))
		batch = repeat(loaded, whole_groups(stream->line, first), slots);
	close(one[0]);
	close(one[1]);
	close(loaded.fd);
	return batch;
}

struct batch load_pieces(const struct stream *stream, size_t buffer_size)
{
	int device = stream->device ? open_device(stream, 0) : -1;
	size_t piece = MIN(buffer_size, device < 0 ? SOCKET_BUFFER : YESDEV_PRIVATE_CACHE_MAX);
	size_t size = stream->line.size * MAX(1, PIECES_SIZE / stream->line.size);

	piece = stream->uneven ? UNEVEN(piece) : piece;
	size = device < 0 ? size : PIECES_SLOTS * piece;
	return load(stream, device, size, piece, howmany(size, piece));
}

/* The fastest of a few reads counts, since any one may be interrupted. */
double time_copy(struct batch batch)
{
	static char bytes[YESDEV_SMALL_BUFFER];
	size_t size = MIN(batch.size / batch.slots, sizeof(bytes));
	struct batch copies = repeat(batch, size, TIMED_COPIES);
	double best = 0;

	for (size_t i = 0; i < copies.slots; i++) {
		double start = now(), speed = read(copies.fd, bytes, size);

		speed /= now() - start;
		best = MAX(best, speed);
	}
	close(copies.fd);
	return best ?: INFINITY;
}
