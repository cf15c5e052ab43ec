/* SPDX-License-Identifier: GPL-2.0-only */
/* Pinning a process to CPUs, and reading the CPU time of a process group. */
#ifndef BENCH_CPUS_H
#define BENCH_CPUS_H

#include "bench/row.h"

/* The CPU clocks of a producer's processes: a wrapper script has several. */
struct group_clocks {
	int count;
	clockid_t clocks[16];
};

struct group_clocks find_group_clocks(pid_t pid);
/* Returns the sum of the clocks, in seconds. */
double read_group_clocks(const struct group_clocks *group);
int count_cpus(void);
/* Pins this process to @count of the allowed CPUs. @first is an index among those. */
void pin_to_cpus(int first, int count);

#endif
