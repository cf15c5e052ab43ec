/* SPDX-License-Identifier: GPL-2.0-only */
/* Inspecting the machine: its kernel, its CPUs, its load and its version of pv. */
#ifndef BENCH_MACHINE_H
#define BENCH_MACHINE_H

#include "bench/row.h"

struct machine {
	char kernel[140], cpu[80], governor[32], mitigations[4096], pv[VERSION_SIZE];
	char new_pv[VERSION_SIZE];
	const char *platform;
	int cpus;
	bool has_device;
	double busy;			/* CPUs' worth of other work at the start */
};

extern struct machine machine;

void inspect_machine(void);

#endif
