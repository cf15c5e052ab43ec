/* SPDX-License-Identifier: GPL-2.0-only */
/* Loading whole lines into a private pipe, once, which tee() can pass on by reference for ever. */
#ifndef BATCH_H
#define BATCH_H

#include "engine.h"

struct batch {
	int fd;			/* the read end, or -1 */
	size_t size, slots;
	bool repeats;		/* each buffer is the same whole lines, so tee() may stop at any */
};

#define NO_BATCH	((struct batch){ .fd = -1 })

/* Returns how many of @slots the new pipe has. If none, closing its ends does no harm. */
size_t open_pipe(int ends[2], size_t slots);
int open_device(const struct stream *stream, size_t buffer_size);
/* No buffer is larger than @buffer_size, and none keeps a hold on the module. */
struct batch load_repeats(const struct stream *stream, size_t buffer_size, size_t slots);
struct batch load_pieces(const struct stream *stream, size_t buffer_size);
/* Returns how many bytes a second this CPU can read from a pipe that holds @batch. */
double time_copy(struct batch batch);

#endif
