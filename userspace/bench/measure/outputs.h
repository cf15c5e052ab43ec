/* SPDX-License-Identifier: GPL-2.0-only */
/* The rows whose output yesbench does not read while it is timed: "yes | head", and files. */
#ifndef BENCH_OUTPUTS_H
#define BENCH_OUTPUTS_H

#include "bench/row.h"

void sample_head(struct run *run);
void sample_file(struct run *run);
bool has_huge_pages(const struct row *row);

#endif
