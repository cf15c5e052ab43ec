/* SPDX-License-Identifier: GPL-2.0-only */
/* yesbench --compare: reading two files of results, and printing what changed. */
#ifndef BENCH_COMPARE_H
#define BENCH_COMPARE_H

#include "bench/row.h"

void compare_results(const char *old_path, const char *new_path);

#endif
