// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sending references to a pipe or a socket. The kernel cuts a splice() from the device down to a
 * page for each free slot. tee() has no such cut, so we tee a batch again and again.
 */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "flow.h"
#include "lib/io.h"
#include "nap.h"

/* Without tee(), 256 slots of this size queue no more than a reader that copies may find. */
#define SPLICED_BUFFER		(256 << 10)
#define CALL_SIZE		(1 << 20)
/* This is no multiple of a pattern that yescheck uses. */
#define UNEVEN_SIZE		(180 << 10)
#define MAX_PARTS		8

struct sender {
	struct flow flow;	/* unless the stream is sized */
	struct nap nap;
	int device, stage[2];
	size_t stage_slots, staged;
	bool behind;		/* the last tee() did not fit */
};

/* Puts the stream's next bytes in @pipe, from the device or our memory, with no tee(). */
static ssize_t add_references(struct stream *stream, int device, int pipe)
{
	size_t size = up_to_the_end(stream, stream->sized);
	loff_t offset = stream->position;
	struct iovec parts[MAX_PARTS];
	int count = 0;

	if (device >= 0)
		return splice(device, &offset, pipe, NULL, size, SPLICE_F_NONBLOCK);
	/* A write() would add to the pipe's last buffer. */
	for (; size && count < MAX_PARTS; count++) {
		parts[count] = next_lines(stream, offset, WRITE_SIZE);
		parts[count].iov_len = MIN(parts[count].iov_len, size);
		offset += parts[count].iov_len;
		size -= parts[count].iov_len;
	}
	return vmsplice(pipe, parts, count, SPLICE_F_NONBLOCK);
}

static ssize_t tee_to_output(struct sender *sender, struct stream *stream)
{
	const struct flow *flow = &sender->flow;
	size_t size = MIN(flow->batch.size, flow->allowed - stream->position);
	ssize_t moved;

	if (sender->behind)
		nap(&sender->nap, stream->position,
		    flow->batch.size / flow->batch.slots * MIN(flow->slots, flow->max_slots));
	moved = tee(flow->batch.fd, stream->output, up_to_the_end(stream, size), 0);
	sender->behind = moved > 0 && (size_t)moved < size;
	return moved;
}

/* tee() always starts at the first buffer, but splice() goes on from where it stopped. */
static ssize_t send_staged(struct sender *sender, struct stream *stream)
{
	const struct batch *batch = &sender->flow.batch;
	ssize_t moved = sender->staged;

	if (!moved && (sender->stage[0] < 0 || sender->stage_slots < batch->slots)) {
		close(sender->stage[0]);
		close(sender->stage[1]);
		open_pipe(sender->stage, count_slots(batch->fd));
		sender->stage_slots = batch->slots;
	}
	if (!moved && stream->sized) {
		moved = add_references(stream, sender->device, sender->stage[1]);
	} else if (!moved) {
		moved = tee(batch->fd, sender->stage[1], batch->size, SPLICE_F_NONBLOCK);
		/* After a part of the batch, the next tee() would start in the wrong place. */
		if (moved >= 0 && (size_t)moved != batch->size) {
			errno = EINVAL;
			return -1;
		}
	}
	if (moved <= 0)
		return moved;
	sender->staged = moved;
	moved = splice(sender->stage[0], NULL, stream->output, NULL, up_to_the_end(stream, moved),
		       0);
	sender->staged -= MAX(moved, 0);
	return moved;
}

/* Returns whether there is a batch to send. */
static bool prepare_batch(struct sender *sender, const struct stream *stream)
{
	struct flow *flow = &sender->flow;

	do
		revise(flow, stream);
	while (flow->batch.size && stream->position >= flow->allowed);
	return flow->batch.size;
}

/* The kernel cuts each splice down to a page for each free slot, so a large pipe matters. */
static void do_without_tee(struct sender *sender, struct stream *stream)
{
	sender->device = open_device(stream, SPLICED_BUFFER);
	stream->sized = stream->uneven ? UNEVEN_SIZE : CALL_SIZE;
	grow_pipe(stream->output, stream->max_slots ?: claim_slots());
}

int send_by_reference(struct stream *stream, size_t small_size)
{
	struct sender sender = { .flow = { .batch = NO_BATCH, .small_size = small_size },
				 .device = -1, .stage = { -1, -1 } };
	bool to_pipe = count_slots(stream->output);
	int error = 0;

	if (stream->sized)
		sender.device = open_device(stream, 0);
	else if (tee_copies())
		do_without_tee(&sender, stream);
	while (goes_on(stream, error)) {
		ssize_t moved;

		if (!stream->sized && !sender.staged && !prepare_batch(&sender, stream)) {
			/* The caller's device must be the source, even with no room for a batch. */
			if (!stream->device)
				break;
			do_without_tee(&sender, stream);
		}
		if (stream->sized && to_pipe)
			moved = add_references(stream, sender.device, stream->output);
		else if (sender.flow.batch.repeats)
			moved = tee_to_output(&sender, stream);
		else
			moved = send_staged(&sender, stream);
		error = stream_advance(stream, moved);
	}
	close(sender.flow.batch.fd);
	close(sender.device);
	close(sender.stage[0]);
	close(sender.stage[1]);
	return error;
}
