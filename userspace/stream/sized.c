// SPDX-License-Identifier: GPL-2.0-only
/* The methods that need no tee(): each call takes its buffers from the device or our memory. */
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "engine.h"
#include "lib/device.h"
#include "lib/io.h"

/* With 256 slots, buffers of this size queue no more than a reader that copies may find. */
#define SPLICED_BUFFER	(256 << 10)
#define CALL_SIZE	(1 << 20)
/* This is no multiple of a pattern that yescheck uses. */
#define UNEVEN_SIZE	(180 << 10)
#define MAX_PARTS	8

/* Puts up to @size bytes from the stream's position in @pipe, and returns as splice() does. */
static ssize_t add_references(struct stream *stream, int device, int pipe, size_t size)
{
	loff_t offset = stream->position;
	struct iovec parts[MAX_PARTS];
	int count = 0;

	size = up_to_the_end(stream, size);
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

/* This and the next function close @device, which may be -1. */
static int fill_pipe_from(struct stream *stream, int device)
{
	int error = 0;

	while (goes_on(stream, error))
		error = stream_advance(stream, add_references(stream, device, stream->output,
							      stream->sized));
	close(device);
	return error;
}

static int fill_socket_from(struct stream *stream, int device)
{
	int ends[2], error = 0;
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

int fill_pipe_in_sizes(struct stream *stream)
{
	return fill_pipe_from(stream, open_device(stream));
}

/* The kernel cuts each splice down to a page for each free slot, so a large pipe matters. */
int send_without_tee(struct stream *stream)
{
	struct yesdev_config config = { .flags = YESDEV_BUFFER, .buffer_size = SPLICED_BUFFER };
	int device = stream->device ? open_device(stream) : open_stream(stream->line, config);

	stream->max_slots = stream->max_slots ?: claim_slots();
	stream->sized = stream->uneven ? UNEVEN_SIZE : CALL_SIZE;
	if (!count_slots(stream->output))
		return fill_socket_from(stream, device);
	grow_pipe(stream->output, stream->max_slots);
	return fill_pipe_from(stream, device);
}
