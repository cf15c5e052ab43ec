// SPDX-License-Identifier: GPL-2.0-only
/* The stream of lines, and plain writes of it, which any output takes. */
#include <errno.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/io.h"
#include "engine.h"

#define CACHE_LINE	64

/*
 * Lines travel in groups. If they can fill 8 KiB exactly they do, so that dd
 * gets whole blocks. Other short ones end on a cache line, which keeps the
 * reader's copies aligned: 1.05x for a reader that copies.
 */
static size_t group_size(struct line line)
{
	if (SMALL_WRITE % line.size == 0)
		return SMALL_WRITE;
	return line.size < CACHE_LINE ? line.size * CACHE_LINE : line.size;
}

/* Returns the size of as many whole groups as fit in @room, which may be none. */
size_t whole_groups(struct line line, size_t room)
{
	return room - room % group_size(line);
}

/* Returns up to @limit bytes from @position on: whole groups if one fits, or else one line. */
struct iovec next_lines(struct stream *stream, uint64_t position, size_t limit)
{
	struct line line = stream->line;
	size_t size = whole_groups(line, limit), offset = position % line.size;

	if (!size)
		return (struct iovec){ (char *)line.bytes + offset,
				       MIN(line.size - offset, limit) };
	if (stream->filled < size) {
		repeat_line(line, stream->block, size);
		stream->filled = size;
	}
	return (struct iovec){ stream->block + offset, size - offset };
}

size_t up_to_the_end(const struct stream *stream, size_t size)
{
	return MIN(size, stream->length - stream->position);
}

bool goes_on(const struct stream *stream, int error)
{
	return !error && stream->position < stream->length;
}

int stream_advance(struct stream *stream, ssize_t moved)
{
	if (moved >= 0)
		stream->position += moved;
	else if (errno == EAGAIN)
		poll(&(struct pollfd){ stream->output, POLLOUT, 0 }, 1, -1);
	else if (errno != EINTR)
		return errno;
	if (stream->on_progress)
		stream->on_progress(stream);
	return 0;
}

/* Writes up to byte @end, in calls of @size at most. Returns 0, or the error that stopped it. */
int write_until(struct stream *stream, size_t size, uint64_t end)
{
	int error = 0;

	while (goes_on(stream, error) && stream->position < end) {
		struct iovec next = next_lines(stream, stream->position, size);

		next.iov_len = up_to_the_end(stream, MIN(next.iov_len, end - stream->position));
		error = stream_advance(stream,
				       write_some(stream->output, next.iov_base, next.iov_len));
	}
	return error;
}
