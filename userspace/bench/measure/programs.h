/* SPDX-License-Identifier: GPL-2.0-only */
/* The rows whose reader is a real program. The kernel or that program counts the bytes. */
#ifndef BENCH_PROGRAMS_H
#define BENCH_PROGRAMS_H

#include "bench/row.h"

void sample_program(struct run *run);
void sample_pv(struct run *run);
void sample_wc(struct run *run);
bool can_count_reads(const struct row *row);

#endif
