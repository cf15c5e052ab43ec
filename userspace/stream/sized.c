// SPDX-License-Identifier: GPL-2.0-only
/* The methods that need no tee(): each call takes its buffers from the device or our memory. */
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "engine.h"
#include "lib/io.h"

/* With 256 slots, buffers of this size queue no more than a reader that copies may find. */
#define SPLICED_SIZE	(256 << 10)
/* This is no multiple of a pattern that yescheck uses. */
#define UNEVEN_SIZE	(180 << 10)

/* Puts up to @size bytes from the stream's position in @pipe, and returns as splice() does. */
static ssize_t add_references(struct stream *stream, int device, int pipe, size_t size)
{
	loff_t offset = stream->position;
	struct iovec next;

	size = up_to_the_end(stream, size);
	if (device >= 0)
		return splice(device, &offset, pipe, NULL, size, SPLICE_F_NONBLOCK);
	/* A write() would add to the pipe's last buffer. */
	next = next_lines(stream, stream->position, MIN(size, WRITE_SIZE));
	return vmsplice(pipe, &next, 1, SPLICE_F_NONBLOCK);
}

int fill_pipe_in_sizes(struct stream *stream)
{
	int device = open_device(stream), error = 0;

	while (goes_on(stream, error))
		error = stream_advance(stream, add_references(stream, device, stream->output,
							      stream->sized));
	close(device);
	return error;
}

static int fill_socket_through_a_pipe(struct stream *stream)
{
	int device = open_device(stream), ends[2], error = 0;
	ssize_t staged = 0;

	open_pipe(ends, stream->max_slots);
	while (goes_on(stream, error)) {
		ssize_t moved = staged ?: add_references(stream, device, ends[1], stream->sized);

		if (moved > 0) {
			staged = moved;
			moved = splice(ends[0], NULL, stream->output, NULL,
				       up_to_the_end(stream, staged), 0);
			staged -= MAX(moved, 0);
		}
		error = stream_advance(stream, moved);
	}
	close(device);
	close(ends[0]);
	close(ends[1]);
	return error;
}

/* The kernel cuts each splice down to a page for each free slot, so a large pipe matters. */
int send_without_tee(struct stream *stream)
{
	stream->max_slots = stream->max_slots ?: claim_slots();
	stream->sized = stream->uneven ? UNEVEN_SIZE : SPLICED_SIZE;
	if (!count_slots(stream->output))
		return fill_socket_through_a_pipe(stream);
	grow_pipe(stream->output, stream->max_slots);
	return fill_pipe_in_sizes(stream);
}
