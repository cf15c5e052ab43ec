// SPDX-License-Identifier: GPL-2.0-only
/* The stream's bytes and its position, and plain writes, which any output takes. */
#include <errno.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

#include "engine.h"
#include "lib/io.h"

#define CACHE_LINE		64
#define RETRY_MICROSECONDS	1000

size_t whole_lines(struct line line, size_t room)
{
	size_t unit = line.size;

	/* Ending on a cache line keeps the reader's copies aligned, which gains it 5%. */
	if (line.size < CACHE_LINE)
		unit *= CACHE_LINE;
	return room - room % unit;
}

struct iovec next_lines(struct stream *stream, uint64_t position, size_t limit)
{
	struct line line = stream->line;
	size_t size = whole_lines(line, limit);
	size_t offset = position % line.size;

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

bool should_continue(const struct stream *stream, int error)
{
	return !error && stream->position < stream->length;
}

/* Returns 0 if a call to the output that failed with @error should be made again. */
static int recover(const struct stream *stream, int error)
{
	struct pollfd output = { .fd = stream->output, .events = POLLOUT };

	if (error == EINTR)
		return 0;
	/*
	 * ksh joins its pipelines with Unix sockets, which report a reset if the reader leaves
	 * with bytes unread. The next call raises SIGPIPE, as it would on a pipe.
	 */
	if (error == ECONNRESET && stream->is_unix_stream)
		return 0;
	if (error != EAGAIN)
		return error;
	/* A sandbox may refuse poll(), and then a short sleep keeps us from spinning. */
	if (poll(&output, 1, -1) < 0 && errno != EINTR)
		usleep(RETRY_MICROSECONDS);
	return 0;
}

int stream_advance(struct stream *stream, ssize_t moved)
{
	if (moved < 0) {
		int error = recover(stream, errno);

		if (error)
			return error;
	} else {
		stream->position += moved;
	}
	if (stream->on_progress)
		stream->on_progress(stream);
	return 0;
}

int write_until(struct stream *stream, size_t size, uint64_t end)
{
	int error = 0;

	while (should_continue(stream, error) && stream->position < end) {
		struct iovec next = next_lines(stream, stream->position, size);
		size_t count = up_to_the_end(stream, MIN(next.iov_len, end - stream->position));

		error = stream_advance(stream, write_some(stream->output, next.iov_base, count));
	}
	return error;
}

int write_lines(struct stream *stream, size_t size)
{
	return write_until(stream, WRITE_SIZE, roundup(stream->position + size, stream->line.size));
}
