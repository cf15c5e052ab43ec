/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A batch is a private pipe that holds the start of the stream. tee() passes it on by reference
 * and leaves it full, so it can be sent again and again.
 *
 * Correct output rests on two rules, and not on how the kernel lays out the pipe's buffers:
 *
 * 1. load.c reads back the lines that it has loaded, and rejects them unless they are the start of
 *    the stream. It repeats them with tee(), and counts only a repetition that is complete.
 * 2. batch.c calls tee() on the batch only when the output is at the start of a line.
 *
 * However many bytes a call then moves, they are the stream's next bytes.
 */
#ifndef BATCH_H
#define BATCH_H

#include "engine.h"
#include "private_pipe.h"

/* A pipe in which the stream's next bytes wait for room in the output. */
struct staging {
	struct private_pipe pipe;
	size_t size;		/* how many bytes are waiting */
};

/* A zeroed batch is empty. */
struct batch {
	struct private_pipe pipe;
	size_t size;		/* in bytes: a whole number of lines, or 0 if the batch is empty */
	size_t buffers;		/* about how many pipe buffers hold those bytes */
	bool from_device;
	/* Once a batch is loaded, this is open only if its buffers may end within a line. */
	struct staging staging;
};

static inline bool is_staged(const struct batch *batch)
{
	return batch->staging.pipe.slots;
}

/*
 * load.c. The bytes come from @device, or from memory if that is -1. No buffer is larger than
 * @buffer_size, and a batch does not keep the module loaded. A failure gives an empty batch.
 */

/* Returns whether a batch with buffers of @buffer_size can hold @line in a pipe of @slots. */
bool line_fits(struct line line, size_t buffer_size, size_t slots);
/* Fills about @buffers slots with references to the same few lines. */
struct batch load_repeated(struct line line, int device, size_t buffer_size, size_t buffers);
/* Cuts consecutive lines into about @buffers pieces, with no regard to where the lines end. */
struct batch load_pieces(struct line line, int device, size_t buffer_size, size_t buffers);
/* Returns how many bytes a second this CPU can read from @batch, or INFINITY if it cannot tell. */
double measure_copy_speed(const struct batch *batch);

/* batch.c */

/*
 * Sends up to @limit bytes to the output, and returns as stream_advance() does. If the batch
 * proves to be damaged, this finishes the current line with write(), and empties the batch.
 */
int send_batch(struct batch *batch, struct stream *stream, size_t limit);
void free_batch(struct batch *batch);
/* Sends up to @limit of the waiting bytes to the output, and returns as stream_advance() does. */
int drain_staging(struct staging *staging, struct stream *stream, size_t limit);

#endif
