// SPDX-License-Identifier: GPL-2.0-only
/* Timing a running pipeline: a warm-up, and then a window of fixed length. */
#include "bench/system/cpus.h"
#include "window.h"

#define WARM_UP_SHARE	0.8

void time_window(struct run *run, struct progress (*advance)(void *context, double seconds),
		 void *context)
{
	/* Pipelines that share the CPUs need a longer window, so that each gets its turns. */
	double window = settings.window * run->row->pipelines;
	struct group_clocks producer = {};
	struct progress progress;
	double cpu_before;

	/* After its first bytes, the producer has started all its processes. */
	advance(context, 0);
	if (run->pid)
		producer = find_group_clocks(run->pid);

	/* Warm up until the sample's other pipelines have started too. */
	atomic_fetch_sub(run->starting, 1);
	do
		advance(context, window * WARM_UP_SHARE);
	while (*run->starting > 0);
	if (run->checking)
		return;

	run->timing = true;
	run->cpu_seconds = 0;
	cpu_before = read_group_clocks(&producer);
	run->start = now();
	progress = advance(context, window);
	/* Add, because @advance has counted any producers that it started and reaped itself. */
	run->cpu_seconds += read_group_clocks(&producer) - cpu_before;
	run->amount = progress.amount;
	run->end = run->start + progress.seconds;
}
