// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <sys/param.h>

#include "demand.h"
#include "yesdev.h"

#define MIB		(1 << 20)
/* At a steady speed, recent_bytes stays between one and two half-lives' worth of the stream. */
#define HALF_LIFE	0.016
/* A level is left only when recent_bytes is this many times too low to enter it. */
#define HYSTERESIS	4
/* A reader that copies may be on a faster CPU than ours, but not this many times as fast. */
#define BEYOND_A_COPY	3

static const struct level {
	uint64_t recent_bytes;	/* that it takes to enter the level */
	size_t max_queued;
	size_t max_buffer;
} levels[QUEUE_LEVELS] = {
	[QUEUE_NOMINAL] = { 0, 0, 0 },
	/* Small buffers stay in the cache of a CPU that copies them. */
	[QUEUE_SHALLOW] = { MIB / 2, MIB, YESDEV_SMALL_BUFFER },
	/* Some readers that copy allocate whatever FIONREAD reports, so that has a limit. */
	[QUEUE_DEEP] = { 4 * MIB, 64 * MIB, YESDEV_SMALL_BUFFER },
	/* This is more than it takes merely to fill a deep queue, and a relay's pipe after it. */
	[QUEUE_LARGE_BUFFERS] = { 128 * MIB, 256 * MIB, YESDEV_SHARED_CACHE_MAX },
};

struct demand new_demand(double time, uint64_t position)
{
	return (struct demand){ .position = position, .last_halving = time,
				.copy_speed = INFINITY };
}

/*
 * Only a reader that is too fast to be copying gains from large buffers. A busy machine makes a
 * reader look slower, which errs on the side of small buffers.
 */
static double threshold(const struct demand *demand, enum queue_level level)
{
	double beyond_a_copy = BEYOND_A_COPY * demand->copy_speed * 2 * HALF_LIFE;

	if (level == QUEUE_LARGE_BUFFERS)
		return MAX(levels[level].recent_bytes, beyond_a_copy);
	return levels[level].recent_bytes;
}

void update_demand(struct demand *demand, double time, uint64_t position)
{
	double recent;

	demand->recent_bytes += position - demand->position;
	demand->position = position;
	while (demand->recent_bytes && time - demand->last_halving >= HALF_LIFE) {
		demand->recent_bytes /= 2;
		demand->last_halving += HALF_LIFE;
	}
	if (!demand->recent_bytes)
		demand->last_halving = time;

	/* The level rises by one step at a time, so that each step's set-up is done in turn. */
	recent = demand->recent_bytes;
	if (demand->level + 1 < QUEUE_LEVELS && recent >= threshold(demand, demand->level + 1))
		demand->level++;
	while (recent * HYSTERESIS < threshold(demand, demand->level))
		demand->level--;
}

void discount_time(struct demand *demand, double seconds)
{
	demand->last_halving += seconds;
}

size_t buffer_size_for(enum queue_level level, size_t slots, size_t page_size)
{
	size_t size = MIN(levels[level].max_buffer, levels[level].max_queued / slots);

	return MAX(size, page_size);
}
