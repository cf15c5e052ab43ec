// SPDX-License-Identifier: GPL-2.0-only
/* Output to a pipe in buffers of a given size, for experiments. */
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "engine.h"

int fill_pipe_in_sizes(struct stream *stream)
{
	int device = open_device(stream), error = 0;

	while (goes_on(stream, error)) {
		size_t size = up_to_the_end(stream, stream->sized);
		struct iovec next = next_lines(stream, stream->position, MIN(size, WRITE_SIZE));
		loff_t offset = stream->position;

		/* Not write(), which would add to the last buffer. */
		error = advance(stream, device < 0 ?
				vmsplice(stream->output, &next, 1, SPLICE_F_NONBLOCK) :
				splice(device, &offset, stream->output, NULL, size,
				       SPLICE_F_NONBLOCK));
	}
	close(device);
	return error;
}
