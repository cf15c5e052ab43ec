/* SPDX-License-Identifier: GPL-2.0-only */
/* A private pipe of whole lines, which tee() can copy by reference for ever. */
#ifndef BATCH_H
#define BATCH_H

#include <stdbool.h>

#include "line.h"

struct batch {
	int fd;			/* the read end */
	size_t size;
	size_t buffer_size;	/* bytes in each slot */
};

/* Each of these leaves no descriptor open when it fails. */
size_t open_pipe(int ends[2], size_t slots);
bool batch_from_device(struct batch *batch, struct line line, size_t max_size);
bool batch_from_memory(struct batch *batch, struct line line);
bool batch_repeat(struct batch *batch, size_t buffer_size, size_t slots);

#endif
