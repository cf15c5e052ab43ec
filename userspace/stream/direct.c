// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sending references without tee(): each call takes them afresh from the device, or from our own
 * memory. This is slow, because the kernel cuts each splice to one page per free slot. It serves
 * a caller that limits the size of each call, or that needs its own device's pages when there is
 * no room for a batch.
 */
#include <fcntl.h>
#include <sys/param.h>

#include "batch.h"
#include "lib/io.h"

/* This is no multiple of any pattern that yescheck uses. */
#define DEFAULT_CALL_BYTES	(180 << 10)
#define STAGING_SLOTS		16
#define MAX_PARTS		8

/* Puts the stream's next bytes in @pipe, and returns as splice() does. */
static ssize_t add_references(struct stream *stream, int pipe)
{
	size_t size = up_to_the_end(stream, stream->max_call_bytes ?: DEFAULT_CALL_BYTES);
	loff_t offset = stream->position;
	struct iovec parts[MAX_PARTS];
	int count;

	if (stream->device && *stream->device >= 0)
		return splice(*stream->device, &offset, pipe, NULL, size, SPLICE_F_NONBLOCK);

	/* Use vmsplice(), because a write() could enlarge the pipe's last buffer past the limit. */
	for (count = 0; size && count < MAX_PARTS; count++) {
		parts[count] = next_lines(stream, offset, WRITE_SIZE);
		parts[count].iov_len = MIN(parts[count].iov_len, size);
		offset += parts[count].iov_len;
		size -= parts[count].iov_len;
	}
	return vmsplice(pipe, parts, count, SPLICE_F_NONBLOCK);
}

static int send_to_pipe(struct stream *stream)
{
	int error = 0;

	while (should_continue(stream, error))
		error = stream_advance(stream, add_references(stream, stream->output));
	return error;
}

static int send_through(struct stream *stream, struct staging *staging)
{
	int error = 0;

	while (should_continue(stream, error)) {
		if (!staging->size) {
			ssize_t staged = add_references(stream, staging->pipe.write_end);

			if (staged <= 0)
				return METHOD_FAILED;
			staging->size = staged;
		}
		error = drain_staging(staging, stream, staging->size);
	}
	return error;
}

int send_directly(struct stream *stream)
{
	struct staging staging = {};
	int error;

	if (count_slots(stream->output))
		return send_to_pipe(stream);
	if (!open_private_pipe(&staging.pipe, STAGING_SLOTS))
		return METHOD_FAILED;
	error = send_through(stream, &staging);
	close_private_pipe(&staging.pipe);
	return error;
}
