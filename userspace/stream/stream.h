/* SPDX-License-Identifier: GPL-2.0-only */
/* The engine, which puts a repeated line into a pipe, a socket or a file for every program. */
#ifndef STREAM_H
#define STREAM_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "lib/line.h"

#define ENDLESS		UINT64_MAX
#define WRITE_SIZE	(128 << 10)

/* This structure is too large for a small stack. */
struct stream {
	struct line line;
	int output;
	uint64_t position;	/* how many bytes the output has taken */
	uint64_t length;	/* where the stream ends, or ENDLESS */

	/* The options below may be left zero. */

	/* Start with plain writes, because most readers leave before any set-up would pay. */
	bool plain_start;
	/* Cut buffers with no regard to lines, so that losing one tends to shift later bytes. */
	bool uneven;
	/* Pass at most this many bytes by reference in a call. That rules out tee(). */
	size_t max_call_bytes;
	/* Give no pipe more slots than this, and do not count the user's other pipelines. */
	size_t max_slots;
	/*
	 * This points to an open /dev/yes that serves @line, or to -1 to do without the device. If
	 * it is NULL, the engine opens the device itself.
	 */
	const int *device;
	/*
	 * This runs after each call to the output. It may lower @length, and change a
	 * @max_call_bytes that was set from the start.
	 */
	void (*on_progress)(struct stream *stream);
	void *context;

	/* The rest is the engine's own. */

	bool is_unix_stream;
	size_t filled;		/* how much of @block holds copies of the line */
	char block[WRITE_SIZE] __attribute__((aligned(4096)));
};

/* Writes the stream to its end, in the fastest way for its output. Returns 0, or the error. */
int stream_write(struct stream *stream);
/* Takes the result of a call that moved bytes to the output. Returns 0 to go on, or the error. */
int stream_advance(struct stream *stream, ssize_t moved);

#endif
