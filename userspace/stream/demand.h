/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Choosing how much to queue in a pipe, from how fast its reader is. A deep queue helps only a
 * reader that would soon empty a shallow one, and a slow reader would go on reading it for seconds
 * after we have been killed. Nothing here makes a system call.
 */
#ifndef DEMAND_H
#define DEMAND_H

#include <stddef.h>
#include <stdint.h>

enum queue_level {
	QUEUE_NOMINAL,		/* one page in each slot, as write() would leave */
	QUEUE_SHALLOW,		/* small buffers, and at most 1 MiB of them */
	QUEUE_DEEP,		/* small buffers, in an enlarged pipe */
	QUEUE_LARGE_BUFFERS,	/* the device's large buffers, for a reader that splices */
	QUEUE_LEVELS
};

struct demand {
	enum queue_level level;
	uint64_t recent_bytes;	/* the bytes sent, halved at regular intervals */
	uint64_t position;	/* of the stream, at the last update */
	double last_halving;	/* in seconds */
	/* This CPU's, in bytes a second. Until it is known, INFINITY rules out the top level. */
	double copy_speed;
};

struct demand new_demand(double time, uint64_t position);
/* Records that the stream has reached @position at @time, and updates the level. */
void update_demand(struct demand *demand, double time, uint64_t position);
/* Leaves out @seconds that we spent on set-up, which would otherwise make the reader look slow. */
void discount_time(struct demand *demand, double seconds);
/* Returns the size of the buffers to put in a pipe of @slots. That is at least @page_size. */
size_t buffer_size_for(enum queue_level level, size_t slots, size_t page_size);

#endif
