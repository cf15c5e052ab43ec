// SPDX-License-Identifier: GPL-2.0-only
/* What the command and all its children are doing. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/processes.h"
#include "pumps.h"

static void count_thread(const struct thread *thread, void *data)
{
	unsigned long long read, written, reads, writes;
	struct activity *activity = data;
	char text[256];

	activity->running |= thread->state == 'R' || thread->state == 'D';
	activity->unstopped |= thread->state && !strchr("TtZ", thread->state);
	if (thread->id != thread->process)
		return;
	activity->cpu += read_cpu_time(thread->process);
	read_proc(thread->process, "io", text, sizeof(text));
	if (sscanf(text, "rchar: %llu wchar: %llu syscr: %llu syscw: %llu", &read, &written, &reads,
		   &writes) == 4) {
		activity->bytes += read + written;
		activity->calls += reads + writes;
	}
}

struct activity read_activity(void)
{
	struct activity activity = {};

	visit_descendants(getpid(), count_thread, &activity);
	return activity;
}
