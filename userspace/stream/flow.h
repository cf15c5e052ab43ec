/* SPDX-License-Identifier: GPL-2.0-only */
/* The one state of a stream that goes by reference, and the one function that changes it. */
#ifndef FLOW_H
#define FLOW_H

#include "batch.h"
#include "credit.h"

struct flow {
	struct batch batch;
	size_t small_size;		/* of the buffers for this kind of output */
	size_t buffer_size, slots;	/* what it was loaded for; a socket has no slots */
	size_t max_slots, large_slots;	/* of our pipes; of a batch of large buffers */
	uint64_t grow_at, large_at;	/* the positions at which to try each again */
	uint64_t allowed;		/* the position up to which the driver has room for us */
	uint32_t load_id;		/* of the module that was last asked */
	unsigned int revisions;
	struct credit credit;
};

/* Fits the batch to the reader, its pipe and the driver's room. Call it before each batch. */
void revise(struct flow *flow, const struct stream *stream);

#endif
