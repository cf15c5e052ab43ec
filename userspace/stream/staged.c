// SPDX-License-Identifier: GPL-2.0-only
/* Passing on a batch whose lines span buffers, by way of a second pipe that keeps the place. */
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "engine.h"
#include "lib/io.h"

/* tee() always starts at the first buffer, but splice() goes on from where it stopped. */
int send_staged(struct stream *stream, struct batch batch, bool (*suits)(struct stream *))
{
	size_t slots = count_slots(batch.fd);
	ssize_t staged = 0;
	int ends[2], error = 0;
	bool fits = open_pipe(ends, slots) == slots;

	for (unsigned int tees = 0; batch.size && fits && goes_on(stream, error);) {
		ssize_t moved;

		if (!staged && must_reload(stream))
			break;
		if (!staged && suits && !(stream->grown && tees++ % TEES_PER_CHECK) &&
		    !suits(stream))
			break;
		moved = staged ?: tee(batch.fd, ends[1], batch.size, SPLICE_F_NONBLOCK);
		/* After a part of the batch, the next tee() would start in the wrong place. */
		if (!staged && moved >= 0 && (size_t)moved != batch.size)
			break;
		if (moved > 0) {
			staged = moved;
			moved = splice(ends[0], NULL, stream->output, NULL,
				       up_to_the_end(stream, staged), 0);
			staged -= MAX(moved, 0);
		}
		error = stream_advance(stream, moved);
	}
	close(batch.fd);
	close(ends[0]);
	close(ends[1]);
	return error;
}
