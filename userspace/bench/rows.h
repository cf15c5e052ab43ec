/* SPDX-License-Identifier: GPL-2.0-only */
/* What is measured. */
#ifndef BENCH_ROWS_H
#define BENCH_ROWS_H

#include "row.h"

struct row *choose_rows(const char *patterns);

#endif
