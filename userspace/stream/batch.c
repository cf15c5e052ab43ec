// SPDX-License-Identifier: GPL-2.0-only
/* Sending a batch to the output. */
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "batch.h"

void free_batch(struct batch *batch)
{
	close_private_pipe(&batch->pipe);
	close_private_pipe(&batch->staging.pipe);
	*batch = (struct batch){};
}

int drain_staging(struct staging *staging, struct stream *stream, size_t limit)
{
	size_t size = up_to_the_end(stream, MIN(limit, staging->size));
	int pipe = staging->pipe.read_end;
	ssize_t moved = splice(pipe, NULL, stream->output, NULL, size, SPLICE_F_NONBLOCK);
	int queued;

	if (moved > 0)
		staging->size -= moved;
	if (moved >= 0 || errno != EAGAIN)
		return stream_advance(stream, moved);

	/*
	 * Usually the output is full. But CRIU restores no more of a pipe's bytes than its nominal
	 * size, so ours may be empty, and a call that blocked would then wait for ever.
	 */
	if (ioctl(pipe, FIONREAD, &queued) || !queued)
		return METHOD_FAILED;
	errno = EAGAIN;
	return stream_advance(stream, -1);
}

/* tee() always starts at the first buffer, but splice() goes on from where it stopped. */
static int send_staged(struct batch *batch, struct stream *stream, size_t limit)
{
	struct staging *staging = &batch->staging;

	if (!staging->size) {
		ssize_t staged = tee(batch->pipe.read_end, staging->pipe.write_end, batch->size,
				     SPLICE_F_NONBLOCK);

		if (staged <= 0)
			return METHOD_FAILED;
		staging->size = staged;
	}
	return drain_staging(staging, stream, limit);
}

static int send_repeated(const struct batch *batch, struct stream *stream, size_t limit)
{
	size_t size = up_to_the_end(stream, MIN(limit, batch->size));

	return stream_advance(stream, tee(batch->pipe.read_end, stream->output, size, 0));
}

int send_batch(struct batch *batch, struct stream *stream, size_t limit)
{
	int error;

	if (is_staged(batch))
		error = send_staged(batch, stream, limit);
	else
		error = send_repeated(batch, stream, limit);
	if (error || batch->staging.size || stream->position % stream->line.size == 0)
		return error;

	/* This happens after CRIU has restored the process, and cut the batch short. */
	free_batch(batch);
	return write_until(stream, WRITE_SIZE, roundup(stream->position, stream->line.size));
}
