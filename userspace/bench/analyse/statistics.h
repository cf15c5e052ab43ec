/* SPDX-License-Identifier: GPL-2.0-only */
/* Comparing the cells of a row, and summarising families of rows. */
#ifndef BENCH_STATISTICS_H
#define BENCH_STATISTICS_H

#include "bench/row.h"
#include "estimate.h"

/* The rows of one family on one number of CPUs, as one. */
struct summary {
	int rows;
	double ratio, uncertainty;	/* the geometric mean */
	double worst;
	const char *worst_row;
};

/* These two have a median of NAN on a row that has no peer, or no limit. */
struct estimate ratio_to_peers(const struct row *row, const struct cell *cell);
struct estimate share_of_limit(const struct row *row, const struct cell *cell);
bool needs_more_rounds(const struct row *row, const struct cell *cell);
/* Returns a sign that the row's figures are noise, or NULL. */
const char *find_noise(const struct row *row);
struct summary summarise(const struct row *rows, enum family family, int cpus, const char *name);

#endif
