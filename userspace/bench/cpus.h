/* SPDX-License-Identifier: GPL-2.0-only */
/* Which CPUs a process runs on, and how much of their time it takes. */
#ifndef BENCH_CPUS_H
#define BENCH_CPUS_H

#include "row.h"

/* The CPU clocks of a producer's processes: a wrapper script has several. */
struct meter {
	int count;
	clockid_t clocks[16];
};

struct meter meter_of(pid_t pid);
double read_meter(const struct meter *meter);
int count_cpus(void);
void pin(int first, int count);

#endif
