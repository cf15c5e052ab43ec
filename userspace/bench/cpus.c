// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "cpus.h"

/* @pid leads a process group, and the meter covers all of that. */
struct meter meter_of(pid_t pid)
{
	DIR *processes = opendir("/proc");
	struct meter meter = {};
	struct dirent *entry;

	if (!processes)
		fail(errno, "cannot list the processes");
	while ((entry = readdir(processes)) && meter.count < (int)ARRAY_SIZE(meter.clocks)) {
		pid_t member = atoi(entry->d_name);

		if (member && getpgid(member) == pid)
			meter.count += !clock_getcpuclockid(member, &meter.clocks[meter.count]);
	}
	closedir(processes);
	return meter;
}

double read_meter(const struct meter *meter)
{
	double seconds = 0;

	for (int i = 0; i < meter->count; i++)
		seconds += read_clock(meter->clocks[i]);
	return seconds;
}

/* Those that the benchmark was given at its start; children are pinned within them. */
static const cpu_set_t *allowed_cpus(void)
{
	static cpu_set_t allowed;

	if (!CPU_COUNT(&allowed) && sched_getaffinity(0, sizeof(allowed), &allowed))
		fail(errno, "cannot list the CPUs");
	return &allowed;
}

int count_cpus(void)
{
	return CPU_COUNT(allowed_cpus());
}

void pin(int first, int count)
{
	cpu_set_t chosen;
	int seen = 0;

	CPU_ZERO(&chosen);
	for (int cpu = 0; cpu < CPU_SETSIZE && seen < first + count; cpu++)
		if (CPU_ISSET(cpu, allowed_cpus()) && seen++ >= first)
			CPU_SET(cpu, &chosen);
	if (sched_setaffinity(0, sizeof(chosen), &chosen))
		fail(errno, "cannot choose a CPU");
}
