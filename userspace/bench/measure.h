/* SPDX-License-Identifier: GPL-2.0-only */
/* Checking each producer on a row, and then sampling them in turn. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "row.h"

bool measure_row(struct row *row);

#endif
