// SPDX-License-Identifier: GPL-2.0-only
#include "cpus.h"
#include "window.h"

#define WARM_UP_SHARE	0.8

void time_window(struct run *run, struct progress (*advance)(void *context, double seconds),
		 void *context)
{
	/* Pipelines that share the CPUs need time to get their turns. */
	double window = settings.window * run->row->pipelines;
	struct progress progress;
	struct meter meter;

	advance(context, 0);
	meter = run->pid ? meter_of(run->pid) : (struct meter){};
	--*run->starting;
	do
		advance(context, window * WARM_UP_SHARE);
	while (*run->starting > 0);
	if (run->checking)
		return;

	run->timing = true;
	run->cpu_seconds = -read_meter(&meter);
	run->start = now();
	progress = advance(context, window);
	run->cpu_seconds += read_meter(&meter);
	run->amount = progress.amount;
	run->end = run->start + progress.seconds;
}
