/* SPDX-License-Identifier: GPL-2.0-only */
/* The one engine that puts a repeated line into a pipe, a socket or a file. */
#ifndef STREAM_H
#define STREAM_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "lib/line.h"

#define ENDLESS		UINT64_MAX
#define WRITE_SIZE	(128 << 10)

/* This is too large for a small stack. */
struct stream {
	struct line line;
	int output;
	uint64_t position, length;

	/* These may be left zero. */
	bool plain_start;	/* most readers want a few lines, and never need the set-up */
	bool uneven;		/* no buffer is whole lines, so that losing one shifts the rest */
	size_t sized;		/* the most bytes in one call. It rules out tee(), so it is slow */
	size_t max_slots;	/* of any one pipe, whatever else the user runs */
	const int *device;	/* an open /dev/yes with this line, to use and leave open */
	/* Called after each call to the output. It may lower @length and change @sized. */
	void (*on_progress)(struct stream *stream);
	void *context;

	size_t filled;		/* of @block, with copies of the line */
	char block[WRITE_SIZE] __attribute__((aligned(4096)));
};

/* Writes the stream to its end, in the fastest way for its output. Returns 0, or the error. */
int stream_write(struct stream *stream);
/* Takes the result of a call that moved bytes to the output. Returns 0 to go on, or the error. */
int stream_advance(struct stream *stream, ssize_t moved);

#endif
