// SPDX-License-Identifier: GPL-2.0-only
/* Loading whole lines into private pipes, once, to be passed on by reference. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/device.h"
#include "lib/io.h"
#include "shim.h"

/* The most that a Unix socket keeps in one compound page. */
#define SOCKET_BUFFER	(32 << 10)
/* Single pages, and enough that two CPUs work on different ones: 1.15x half as many. */
#define STAGED_SIZE	(512 << 10)

/* Returns how many of @slots the new pipe has. If none, closing its ends does no harm. */
static size_t open_pipe(int ends[2], size_t slots)
{
	ends[0] = -1;
	ends[1] = -1;
	return pipe(ends) ? 0 : grow_pipe(ends[1], slots);
}

static struct batch seal(const int ends[2], size_t size)
{
	close(ends[1]);
	if (size)
		return (struct batch){ ends[0], size };
	close(ends[0]);
	return NO_BATCH;
}

/* The first buffer that @source gives, if it is larger than a page. Closes @source. */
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

/* Without the module, a socket gives the largest buffer: 2.9x for a reader that copies. */
static int open_socket_of_lines(struct line line)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends))
		return -1;
	put_lines(ends[1], line, SOCKET_BUFFER);
	close(ends[1]);
	return ends[0];
}

/* One large buffer of whole lines. It keeps no hold on the module. */
struct batch load_buffer(struct line line)
{
	struct batch buffer = take_buffer(open_stream(line, (struct yesdev_config){}), line,
					  YESDEV_SHARED_CACHE_MAX);

	return buffer.size ? buffer : take_buffer(open_socket_of_lines(line), line, SOCKET_BUFFER);
}

/* The first @size bytes of @buffer, in each of @slots. */
struct batch repeat_buffer(struct batch buffer, size_t size, size_t slots)
{
	size_t total = 0;
	int ends[2];

	slots = open_pipe(ends, slots);
	while (slots-- && tee(buffer.fd, ends[1], size, SPLICE_F_NONBLOCK) == (ssize_t)size)
		total += size;
	return seal(ends, total);
}

/* It must be closed even if this fails. */
bool open_staging(struct staging *staging, const struct stream *stream)
{
	struct line line = stream->line;
	size_t page = getpagesize(), size = MIN(STAGED_SIZE, stream->max_slots * page);
	size_t slots = howmany(MAX(line.size, size), page);
	int ends[2];

	slots = open_pipe(staging->ends, slots);
	size = whole_groups(line, open_pipe(ends, slots) * page);
	staging->batch = seal(ends, size && put_lines(ends[1], line, size) ? size : 0);
	staging->staged = 0;
	return staging->batch.size;
}

/* tee() always starts at the first buffer, but splice() goes on from where it stopped. */
ssize_t send_staged(struct staging *staging)
{
	ssize_t moved;

	if (!staging->staged) {
		moved = tee(staging->batch.fd, staging->ends[1], staging->batch.size,
			    SPLICE_F_NONBLOCK);
		if (moved < 0)
			return moved;
		staging->staged = moved;
	}
	moved = splice(staging->ends[0], NULL, STDOUT_FILENO, NULL, staging->staged, 0);
	staging->staged -= MAX(moved, 0);
	return moved;
}

void close_staging(struct staging *staging)
{
	close(staging->batch.fd);
	close(staging->ends[0]);
	close(staging->ends[1]);
}
