/* SPDX-License-Identifier: GPL-2.0-only */
/* Timing a running pipeline: a warm-up, and then a window of fixed length. */
#ifndef BENCH_WINDOW_H
#define BENCH_WINDOW_H

#include "bench/row.h"

struct progress {
	double amount, seconds;
};

/*
 * Warms the pipeline up, and times it. @advance lets it run for @seconds, and then until it has
 * done something.
 */
void time_window(struct run *run, struct progress (*advance)(void *context, double seconds),
		 void *context);

#endif
