/* SPDX-License-Identifier: GPL-2.0-only */
/* Comparing two files of results. */
#ifndef BENCH_COMPARE_H
#define BENCH_COMPARE_H

#include "row.h"

void compare_results(const char *old_path, const char *new_path);

#endif
