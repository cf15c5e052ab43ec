// SPDX-License-Identifier: GPL-2.0-only
/*
 * Output to a pipe. The kernel cuts a splice() from the device down to a page
 * for each free slot. tee() has no such cut, so a batch is teed for ever.
 */
#include <fcntl.h>
#include <sched.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/io.h"
#include "engine.h"

#define PLAIN_START	(128 << 10)
/* Readers size their buffers from FIONREAD, so a pipe never holds more. */
#define MAX_QUEUED	(64 << 20)
/* Slots come out of the user's quota, so a reader must earn a larger pipe. */
#define DRAINS_TO_GROW	4
/* At first, and for a reader that is behind, and so probably copies: up to 3x, emulated. */
#define SMALL_BUFFER	(128 << 10)
/* Of a pipeful. The rest lasts until we are awake again: 1.06x a half, on two CPUs. */
#define NAP_SHARE	0.4
#define MIN_NAP		0.00002
#define MAX_NAP		0.004

struct pipe {
	size_t slots;
	struct batch large, small;	/* each fills the slots */
	double nap_time, nap_position;	/* when the last nap began */
};

/* Enlarge the pipe once the reader has earned it: 2.4x to 10x. */
static bool grow(struct stream *stream, size_t slots, size_t buffer_size)
{
	if (stream->grown ||
	    stream->position / MIN(buffer_size, SMALL_BUFFER) <= DRAINS_TO_GROW * slots)
		return false;
	grow_pipe(stream->output, MIN(MAX_QUEUED / buffer_size, stream->max_slots));
	stream->grown = true;
	return true;
}

static struct batch reload(struct batch old, struct batch buffer, size_t size, size_t slots)
{
	close(old.fd);
	return size ? repeat_buffer(buffer, size, slots) : NO_BATCH;
}

/* Keep the batches the size of the pipe, which the reader too may change. */
static bool fit_batches(struct pipe *pipe, struct stream *stream, struct batch buffer)
{
	bool grew = grow(stream, pipe->slots, buffer.size);
	size_t slots = count_slots(stream->output), large, small;

	if (slots == pipe->slots && pipe->small.size && !grew)
		return true;
	pipe->slots = slots;
	large = whole_groups(stream->line, MIN(buffer.size, MAX_QUEUED / MAX(slots, 1)));
	small = whole_groups(stream->line, MIN(large, SMALL_BUFFER));
	slots = MIN(slots, stream->max_slots);
	pipe->small = reload(pipe->small, buffer, small, slots);
	/* With no seat, a second batch would take too much of the quota. */
	if (!stream->grown || large == small || stream->max_slots <= FEW_SLOTS)
		large = 0;
	pipe->large = reload(pipe->large, buffer, large, slots);
	return pipe->small.size;
}

/* Sleep while the reader takes part of a pipeful, or it wakes us at each read: 2x on one CPU. */
static void nap(struct pipe *pipe, uint64_t position, size_t pipeful)
{
	double start = now(), pace = (start - pipe->nap_time) / (position - pipe->nap_position);
	double left;

	/* By default a timer may ring 50 microseconds late: 1.4x on two CPUs. */
	if (!pipe->nap_time)
		prctl(PR_SET_TIMERSLACK, 1UL);
	/* A reader on our own CPU runs until the pipe is empty, and no timer is needed: 1.25x. */
	sched_yield();
	left = MIN(pace * pipeful * NAP_SHARE, MAX_NAP) - (now() - start);
	if (pipe->nap_time && left >= MIN_NAP)
		usleep(left * 1e6);
	pipe->nap_time = start;
	pipe->nap_position = position;
}

static int tee_forever(struct pipe *pipe, struct stream *stream, struct batch buffer)
{
	bool behind = false;
	int error = 0;

	for (unsigned int tees = 0; goes_on(stream, error); tees++) {
		struct batch from;
		ssize_t moved;

		if (!(stream->grown && tees % TEES_PER_CHECK) && !fit_batches(pipe, stream, buffer))
			break;
		from = !behind && pipe->large.size ? pipe->large : pipe->small;
		if (behind)
			nap(pipe, stream->position, from.size);
		moved = tee(from.fd, stream->output, up_to_the_end(stream, from.size), 0);
		behind = moved > 0 && (size_t)moved < from.size;
		error = advance(stream, moved);
	}
	close(pipe->large.fd);
	close(pipe->small.fd);
	close(buffer.fd);
	return error;
}

/* Not a pipe so large that they would fill it past the limit. */
static bool suits_pieces(struct stream *stream)
{
	size_t slots = count_slots(stream->output);

	grow(stream, slots, SOCKET_BUFFER);
	return slots <= MAX_QUEUED / SOCKET_BUFFER;
}

static bool suits_pages(struct stream *stream)
{
	grow(stream, count_slots(stream->output), getpagesize());
	return true;
}

int fill_pipe(struct stream *stream)
{
	struct pipe pipe = { count_slots(stream->output), .large = NO_BATCH, .small = NO_BATCH };
	struct batch batch;
	int error = 0;

	/* 1.05x for head -n 1. */
	if (stream->plain_start)
		error = write_until(stream, SMALL_WRITE, whole_groups(stream->line, PLAIN_START));
	if (!goes_on(stream, error))
		return error;

	stream->max_slots = stream->max_slots ?: claim_slots();
	batch = stream->uneven ? NO_BATCH : load_buffer(stream);
	if (batch.size)
		return tee_forever(&pipe, stream, batch);

	/* No buffer holds a whole line. */
	error = send_staged(stream, load_pieces(stream), suits_pieces);
	if (!goes_on(stream, error))
		return error;
	/* The caller's device must be the source, even when the quota has no room for a batch. */
	if (stream->device) {
		stream->sized = SOCKET_BUFFER;
		return fill_pipe_in_sizes(stream);
	}
	return send_staged(stream, load_pages(stream), suits_pages);
}
