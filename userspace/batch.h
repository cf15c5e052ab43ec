/* SPDX-License-Identifier: GPL-2.0-only */
/* A private pipe of whole lines, which tee() can copy by reference for ever. */
#ifndef BATCH_H
#define BATCH_H

#include <stdbool.h>
#include <sys/param.h>

#include "line.h"

/* It holds a unit of whole lines, once or many times over. */
struct batch {
	int fd;			/* the read end */
	size_t size;
	size_t unit;
	size_t buffer_size;	/* the most bytes in a slot */
};

/* Returns how many of @slots the pipe then has: fewer once the user's quota is spent. */
size_t grow_pipe(int fd, size_t slots);

/* Each of these leaves no descriptor open when it fails. */
bool batch_from_device(struct batch *batch, struct line line, size_t max_size);
bool batch_from_socket(struct batch *batch, struct line line);
bool batch_from_memory(struct batch *batch, struct line line, size_t slots);
bool batch_repeat(struct batch *batch, size_t slots);

static inline size_t slots_per_unit(const struct batch *batch)
{
	return howmany(batch->unit, batch->buffer_size);
}

#endif
