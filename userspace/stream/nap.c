// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/clock.h"
#include "nap.h"

/* We sleep for 40% of the time that the pipe takes to drain. That is 6% faster than 50%. */
#define NAP_SHARE	0.4
#define MIN_NAP		0.00002
#define MAX_NAP		0.004

void nap(struct nap *last, uint64_t position, size_t pipeful)
{
	double start = now(), per_byte = (start - last->time) / (position - last->position);
	double left;

	/* By default a timer may ring 50 microseconds late, which costs 30% on two CPUs. */
	if (!last->time)
		prctl(PR_SET_TIMERSLACK, 1UL);
	/* A reader on our own CPU runs until the pipe is empty, and then no timer is needed. */
	sched_yield();
	left = MIN(per_byte * pipeful * NAP_SHARE, MAX_NAP) - (now() - start);
	if (last->time && left >= MIN_NAP)
		usleep(left * 1e6);
	last->time = start;
	last->position = position;
}
