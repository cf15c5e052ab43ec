// SPDX-License-Identifier: GPL-2.0-only
/*
 * Output to a pipe. The kernel cuts a splice() from the device down to a page
 * for each free slot. tee() has no such cut, so we tee a batch again and again.
 */
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/io.h"
#include "engine.h"
#include "nap.h"
#include "pace.h"

#define PLAIN_START	(128 << 10)
/* Slots come out of the user's quota, so a pipe grows only after it has been drained so often. */
#define DRAINS_TO_GROW	4
/* A reader that copies gets buffers of this size, which stay in its CPU's cache. */
#define SMALL_BUFFER	(128 << 10)
/* Each slot counts against the driver's limit. Once we have met that, a batch has this many. */
#define CROWDED_SLOTS	64

struct pipe {
	size_t slots, queue;		/* for which @batch was made */
	struct batch buffer, batch;	/* the second has the first in each slot */
	struct pace pace;
	struct nap nap;
};

/* A larger pipe makes a hungry reader 2.4 to 10 times as fast. */
static void grow(struct stream *stream, size_t buffer_size)
{
	if (stream->grown || stream->position / MIN(buffer_size, SMALL_BUFFER) <=
			     DRAINS_TO_GROW * count_slots(stream->output))
		return;
	grow_pipe(stream->output, MIN(MAX_QUEUED / buffer_size, stream->max_slots));
	stream->grown = true;
}

/* The batch must suit the reader, and the size of the pipe, which the reader too may change. */
static bool fit_batch(struct pipe *pipe, struct stream *stream)
{
	size_t queue = pipe->pace.splices ? MAX_QUEUED_TO_SPLICE : MAX_QUEUED, slots, size;

	grow(stream, pipe->buffer.size);
	if (queue > pipe->queue && pipe->pace.splices)
		grow_pipe(stream->output, stream->max_slots);
	slots = MAX(count_slots(stream->output), 1);
	if (slots == pipe->slots && queue == pipe->queue)
		return true;
	pipe->slots = slots;
	pipe->queue = queue;

	size = MIN(pipe->buffer.size, pipe->pace.splices ? SIZE_MAX : SMALL_BUFFER);
	size = whole_groups(stream->line, MIN(size, queue / slots));
	slots = MIN(slots, stream->large && stream->crowded ? CROWDED_SLOTS : stream->max_slots);
	close(pipe->batch.fd);
	pipe->batch = size ? repeat_buffer(pipe->buffer, size, slots) : NO_BATCH;
	return pipe->batch.size;
}

/* Only the device has buffers larger than SMALL_BUFFER to offer. */
static void watch_reader(struct pipe *pipe, const struct stream *stream)
{
	if (!stream->large || !stream->grown)
		return;
	if (!pipe->pace.copy_speed)
		pipe->pace.copy_speed = time_copy(pipe->buffer);
	update_pace(&pipe->pace, now(), stream->position);
}

static int tee_batches(struct stream *stream, struct batch buffer)
{
	struct pipe pipe = { .buffer = buffer, .batch = NO_BATCH };
	bool behind = false;
	int error = 0;

	for (unsigned int tees = 0; goes_on(stream, error) && !must_reload(stream); tees++) {
		ssize_t moved;

		if (!stream->grown || tees % TEES_PER_CHECK == 0) {
			watch_reader(&pipe, stream);
			if (!fit_batch(&pipe, stream))
				break;
		}
		if (behind)
			nap(&pipe.nap, stream->position,
			    pipe.batch.size / pipe.batch.slots *
				    MIN(pipe.slots, stream->max_slots));
		moved = tee(pipe.batch.fd, stream->output, up_to_the_end(stream, pipe.batch.size),
			    0);
		behind = moved > 0 && (size_t)moved < pipe.batch.size;
		error = stream_advance(stream, moved);
	}
	close(pipe.batch.fd);
	close(buffer.fd);
	return error;
}

/* Pieces would fill a very large pipe past MAX_QUEUED. */
static bool suits_pieces(struct stream *stream)
{
	grow(stream, SOCKET_BUFFER);
	return count_slots(stream->output) <= MAX_QUEUED / SOCKET_BUFFER;
}

static bool suits_pages(struct stream *stream)
{
	grow(stream, getpagesize());
	return true;
}

/* Tries each method in turn, from the fastest, until one ends the stream or needs a reload. */
static int try_methods(struct stream *stream)
{
	struct batch buffer = stream->uneven ? NO_BATCH : load_buffer(stream);
	int error = buffer.size ? tee_batches(stream, buffer) : 0;

	if (!goes_on(stream, error) || stream->reloading)
		return error;
	/* No buffer holds a whole line. */
	error = send_staged(stream, load_pieces(stream), suits_pieces);
	if (!goes_on(stream, error) || stream->reloading)
		return error;
	/* The caller's device must be the source, even when the quota has no room for a batch. */
	if (stream->device) {
		stream->sized = SOCKET_BUFFER;
		return fill_pipe_in_sizes(stream);
	}
	return send_staged(stream, load_pages(stream), suits_pages);
}

int fill_pipe(struct stream *stream)
{
	int error = 0;

	/* A reader such as "head -n 1" is gone before any set-up would pay. */
	if (stream->plain_start)
		error = write_until(stream, SMALL_WRITE, whole_groups(stream->line, PLAIN_START));
	if (!goes_on(stream, error))
		return error;
	return tee_copies() ? send_without_tee(stream) : send_by_reference(stream, try_methods);
}
