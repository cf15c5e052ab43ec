// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

static int compare(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

/*
 * Each sample falls below the true median as a coin falls heads. So the samples
 * that are left, once a 2.5% binomial tail is dropped from each end, bound it
 * with 95% confidence, whatever their distribution. Under 6 samples cannot reach
 * that confidence, and give their whole range.
 */
static int count_tail(int count)
{
	double term = pow(0.5, count), tail = term;
	int dropped = 0;

	for (;; dropped++) {
		term *= (double)(count - dropped) / (dropped + 1);
		tail += term;
		if (tail > 0.025)
			return dropped;
	}
}

struct estimate estimate(const double *samples, int count)
{
	int tail = count_tail(count);
	double sorted[MAX_REPEATS];
	struct estimate result;

	memcpy(sorted, samples, count * sizeof(*sorted));
	qsort(sorted, count, sizeof(*sorted), compare);
	result.median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
	result.low = sorted[tail];
	result.high = sorted[count - 1 - tail];
	result.uncertainty = result.median ? (result.high - result.low) / 2 / result.median : 0;
	return result;
}

/* The fastest, or the cheapest, of the producers of those kinds; NULL if there is none. */
const struct cell *best_cell(const struct row *row, enum kind kinds, bool by_cost)
{
	const struct cell *cell, *best = NULL;
	double best_score = -INFINITY;

	for_each_cell(cell, row) {
		double score;

		if (cell->failed || !(cell->producer->kind & kinds))
			continue;
		score = by_cost ? -estimate(cell->costs, cell->count).median :
				  estimate(cell->rates, cell->count).median;
		if (score > best_score) {
			best = cell;
			best_score = score;
		}
	}
	return best;
}

/* NAN on a row that has no peer. */
double ratio_to_peers(const struct row *row, const struct cell *cell)
{
	const struct cell *best = best_cell(row, RIVAL | PEER | REFERENCE, false);

	if (!best)
		return NAN;
	return estimate(cell->rates, cell->count).median /
	       estimate(best->rates, best->count).median;
}
