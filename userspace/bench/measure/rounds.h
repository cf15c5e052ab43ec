/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Measuring one row: each producer's bytes are verified, and then the producers are sampled in
 * rounds.
 */
#ifndef BENCH_ROUNDS_H
#define BENCH_ROUNDS_H

#include "bench/row.h"

bool measure_row(struct row *row);

#endif
