/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Telling a reader that splices from one that copies, by its speed. The reader earns credit
 * for each byte that it takes, and loses it at a speed that no copy can reach. A busy machine
 * only makes a reader look slower, so it never makes one that copies look as if it spliced.
 */
#ifndef CREDIT_H
#define CREDIT_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/param.h>

/* Readers that copy size their buffers from FIONREAD, so they never find more queued. */
#define MAX_QUEUED		(64 << 20)
#define MAX_QUEUED_TO_SPLICE	(256 << 20)
/* A reader that copies may be on a faster CPU than ours, but not this many times faster. */
#define BEYOND_A_COPY		4

struct credit {
	double copy_speed;	/* in bytes a second */
	double time, bytes;
	uint64_t position;
	bool splices;
};

static inline void update_credit(struct credit *credit, double time, uint64_t position)
{
	double due = (time - credit->time) * credit->copy_speed * BEYOND_A_COPY;

	credit->bytes += position - credit->position - due;
	credit->bytes = MAX(0, MIN(credit->bytes, MAX_QUEUED_TO_SPLICE));
	credit->time = time;
	credit->position = position;
	/* Merely filling the pipe earns up to MAX_QUEUED, which must not be enough. */
	credit->splices = credit->bytes > (credit->splices ? 0 : MAX_QUEUED * 3 / 2);
}

#endif
