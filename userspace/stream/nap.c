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

/*
 * One slow read, such as a reader's first, would call for a nap that starves the reader afterwards.
 * So a nap is at most twice as long as the last one.
 */
static double choose_length(const struct nap *last, double time, uint64_t position, size_t pipeful)
{
	double seconds_per_byte = (time - last->time) / MAX(position - last->position, 1);
	double length = seconds_per_byte * pipeful * NAP_SHARE;

	length = MIN(length, 2 * MAX(last->length, MIN_NAP));
	return MIN(length, MAX_NAP);
}

/* If any call here fails, that costs only speed. */
void nap(struct nap *last, uint64_t position, size_t pipeful)
{
	double start = now();
	double length = 0;
	double left;

	/* By default a timer may ring 50 microseconds late, which costs 30% on two CPUs. */
	if (!last->time)
		prctl(PR_SET_TIMERSLACK, 1UL);
	else
		length = choose_length(last, start, position, pipeful);

	/* A reader on our own CPU runs until the pipe is empty, and then no timer is needed. */
	sched_yield();
	left = length - (now() - start);
	if (left >= MIN_NAP)
		usleep(left * 1e6);
	*last = (struct nap){ .time = start, .length = length, .position = position };
}
