// SPDX-License-Identifier: GPL-2.0-only
/* Pinning a process to CPUs, and reading the CPU time of a process group. */
#include <dirent.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "cpus.h"

/* Finds the CPU clock of each process in the group that @pid leads. */
struct group_clocks find_group_clocks(pid_t pid)
{
	DIR *processes = opendir("/proc");
	struct group_clocks group = {};
	struct dirent *entry;

	if (!processes)
		fail(errno, "cannot list the processes");
	while ((entry = readdir(processes)) && group.count < (int)ARRAY_SIZE(group.clocks)) {
		pid_t member = atoi(entry->d_name);

		if (!member || getpgid(member) != pid)
			continue;
		/* This fails if the process has just ended. */
		if (clock_getcpuclockid(member, &group.clocks[group.count]) == 0)
			group.count++;
	}
	closedir(processes);
	return group;
}

double read_group_clocks(const struct group_clocks *group)
{
	double seconds = 0;

	for (int i = 0; i < group->count; i++)
		seconds += read_clock(group->clocks[i]);
	return seconds;
}

/* Returns the CPUs that yesbench was allowed at its start, before any pinning. */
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

void pin_to_cpus(int first, int count)
{
	cpu_set_t chosen;
	int seen = 0;

	CPU_ZERO(&chosen);
	for (int cpu = 0; cpu < CPU_SETSIZE && seen < first + count; cpu++) {
		if (!CPU_ISSET(cpu, allowed_cpus()))
			continue;
		if (seen >= first)
			CPU_SET(cpu, &chosen);
		seen++;
	}
	if (sched_setaffinity(0, sizeof(chosen), &chosen))
		fail(errno, "cannot choose a CPU");
}
