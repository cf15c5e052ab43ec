/* SPDX-License-Identifier: GPL-2.0-only */
/* Saving the results as JSON. yesbench(1) describes the format. */
#ifndef BENCH_RESULTS_H
#define BENCH_RESULTS_H

#include "bench/row.h"

void write_json(FILE *file, const struct row *rows);

#endif
