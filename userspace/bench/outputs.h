/* SPDX-License-Identifier: GPL-2.0-only */
/* Outputs that this program only watches: a head that leaves at once, and files. */
#ifndef BENCH_OUTPUTS_H
#define BENCH_OUTPUTS_H

#include "row.h"

void probe_head(struct run *run);
void probe_file(struct run *run);
bool has_huge_pages(const struct row *row);

#endif
