/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of rows, and choosing from it by the patterns of --rows. */
#ifndef BENCH_ROWS_H
#define BENCH_ROWS_H

#include "bench/row.h"

struct row *choose_rows(const char *patterns);

#endif
