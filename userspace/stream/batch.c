// SPDX-License-Identifier: GPL-2.0-only
/* Loading whole lines into private pipes, once, to be passed on by reference. */
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/device.h"
#include "lib/io.h"
#include "engine.h"

/* A staged batch has this much memory, so that two CPUs work on different pages. Half is slower. */
#define STAGED_SIZE	(512 << 10)
#define TIMED_COPY	(64 << 10)
#define TIMED_COPIES	8
/* An uneven buffer must be no simple fraction of a whole one. */
#define UNEVEN(size)	((size) * 5 / 7 & ~(size_t)4095)

/* Returns how many of @slots the new pipe has. If none, closing its ends does no harm. */
size_t open_pipe(int ends[2], size_t slots)
{
	ends[0] = -1;
	ends[1] = -1;
	return pipe2(ends, O_CLOEXEC) ? 0 : grow_pipe(ends[1], slots);
}

static struct batch seal(const int ends[2], size_t size)
{
	close(ends[1]);
	if (size)
		return (struct batch){ .fd = ends[0], .size = size };
	close(ends[0]);
	return NO_BATCH;
}

/* Takes the first buffer that @source gives, if that is larger than a page, and closes @source. */
static struct batch take_buffer(int source, struct line line, size_t limit)
{
	int page = getpagesize(), loading[2], ends[2];
	ssize_t size = 0;

	if (source < 0)
		return NO_BATCH;
	/* A splice is cut down to a page for each free slot. A pipe of one takes one buffer. */
	open_pipe(loading, limit / page);
	open_pipe(ends, 1);
	if (splice(source, NULL, loading[1], NULL, limit, SPLICE_F_NONBLOCK) > 0 &&
	    fcntl(ends[1], F_SETPIPE_SZ, page) == page)
		size = tee(loading[0], ends[1], limit, SPLICE_F_NONBLOCK);
	close(loading[0]);
	close(loading[1]);
	close(source);
	return seal(ends, size > page ? whole_groups(line, size) : 0);
}

static bool put_lines(int fd, struct line line, size_t size)
{
	char *block = malloc(size);
	bool whole = false;

	if (block) {
		repeat_line(line, block, size);
		whole = write(fd, block, size) == (ssize_t)size;
	}
	free(block);
	return whole;
}

/* Without the module, a socket gives the largest buffer. Pages would be a third as fast. */
static int open_socket_of_lines(struct line line)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends))
		return -1;
	put_lines(ends[1], line, SOCKET_BUFFER);
	close(ends[1]);
	return ends[0];
}

/* The caller closes the descriptor. */
int open_device(const struct stream *stream)
{
	return stream->device ? dup(*stream->device) :
				open_stream(stream->line, (struct yesdev_config){});
}

/* Loads one large buffer of whole lines, which keeps no hold on the module. */
struct batch load_buffer(struct stream *stream)
{
	struct line line = stream->line;
	struct batch buffer = take_buffer(stream->large ? open_device(stream) : -1, line,
					  YESDEV_SHARED_CACHE_MAX);

	if (buffer.size)
		return buffer;
	forgo_large_buffers(stream);
	return take_buffer(open_socket_of_lines(line), line, SOCKET_BUFFER);
}

/* The fastest of a few reads counts, since any one may be interrupted. */
double time_copy(struct batch buffer)
{
	static char bytes[TIMED_COPY];
	struct batch copies = repeat_buffer(buffer, MIN(buffer.size, TIMED_COPY), TIMED_COPIES);
	double best = 0;

	for (size_t i = 0; i < copies.slots; i++) {
		double start = now(), speed = read(copies.fd, bytes, copies.size / copies.slots);

		speed /= now() - start;
		best = MAX(best, speed);
	}
	close(copies.fd);
	return best ?: INFINITY;
}

/* Puts the first @size bytes of @buffer in each of @slots. */
struct batch repeat_buffer(struct batch buffer, size_t size, size_t slots)
{
	size_t filled = 0;
	struct batch batch;
	int ends[2];

	slots = open_pipe(ends, slots);
	while (filled < slots && tee(buffer.fd, ends[1], size, SPLICE_F_NONBLOCK) == (ssize_t)size)
		filled++;
	batch = seal(ends, filled * size);
	batch.slots = filled;
	return batch;
}

/* Loads lines in single pages. A line that needs more slots than we may have gets no batch. */
struct batch load_pages(const struct stream *stream)
{
	struct line line = stream->line;
	size_t page = getpagesize(), slots = howmany(MAX(line.size, STAGED_SIZE), page), size;
	int ends[2];

	size = whole_groups(line, open_pipe(ends, MIN(slots, stream->max_slots)) * page);
	return seal(ends, size && put_lines(ends[1], line, size) ? size : 0);
}

/* Moves up to @size bytes from @source to @batch, in as few buffers as it has them in. */
static ssize_t add_piece(int source, const int loading[2], int batch, size_t size)
{
	ssize_t got = splice(source, NULL, loading[1], NULL, size, SPLICE_F_NONBLOCK);

	return got > 0 && splice(loading[0], NULL, batch, NULL, got, SPLICE_F_NONBLOCK) == got ?
	       got : 0;
}

/* Each returns how many bytes it added before @batch was full. */
static size_t add_from_device(const struct stream *stream, const int loading[2], int batch)
{
	struct yesdev_config config = {};
	size_t total = 0, added, piece;

	ioctl(*stream->device, YESDEV_GET_CONFIG, &config);
	piece = MAX(stream->large ? UNEVEN(config.cache_size) : 0, 4096);
	/* An earlier batch has moved the file's position. */
	lseek(*stream->device, 0, SEEK_SET);
	while ((added = add_piece(*stream->device, loading, batch, piece)))
		total += added;
	return total;
}

static size_t add_from_socket(const struct stream *stream, const int loading[2], int batch)
{
	size_t piece = stream->uneven ? UNEVEN(SOCKET_BUFFER) : SOCKET_BUFFER, total = 0;
	size_t size = stream->line.size * MAX(1, STAGED_SIZE / stream->line.size);
	char *lines = malloc(size);
	int ends[2];

	if (lines && !socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends)) {
		repeat_line(stream->line, lines, size);
		for (ssize_t sent; total < size; total += sent) {
			sent = write(ends[1], lines + total, MIN(piece, size - total));
			if (sent <= 0 || add_piece(ends[0], loading, batch, sent) != sent)
				break;
		}
		close(ends[0]);
		close(ends[1]);
	}
	free(lines);
	return total;
}

/* Loads lines in large buffers, which may end inside a line. */
struct batch load_pieces(const struct stream *stream)
{
	bool has_device = stream->device && *stream->device >= 0;
	size_t slots = MIN(stream->max_slots, 2 * FEW_SLOTS), size = 0;
	int loading[2], ends[2];

	open_pipe(loading, (has_device ? YESDEV_PRIVATE_CACHE_MAX : SOCKET_BUFFER) / getpagesize());
	if (open_pipe(ends, slots))
		size = has_device ? add_from_device(stream, loading, ends[1]) :
				    add_from_socket(stream, loading, ends[1]);
	close(loading[0]);
	close(loading[1]);
	return seal(ends, size - size % stream->line.size);
}
