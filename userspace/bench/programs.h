/* SPDX-License-Identifier: GPL-2.0-only */
/* Real programs as readers, where the kernel or the program itself counts the bytes. */
#ifndef BENCH_PROGRAMS_H
#define BENCH_PROGRAMS_H

#include "row.h"

void probe_program(struct run *run);
void probe_pv(struct run *run);
void probe_wc(struct run *run);
bool can_count_reads(const struct row *row);

#endif
