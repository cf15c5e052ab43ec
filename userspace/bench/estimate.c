// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "estimate.h"
#include "lib/cli.h"
#include "options.h"

/* A normal variable is within this many standard deviations of its mean 98 times in 100. */
#define Z_98	2.326

static int ascending(const void *left, const void *right)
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
	qsort(sorted, count, sizeof(*sorted), ascending);
	result.median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
	result.low = sorted[tail];
	result.high = sorted[count - 1 - tail];
	result.uncertainty = result.median ? (result.high - result.low) / 2 / result.median : 0;
	return result;
}

/*
 * This is Hodges and Lehmann's estimate: the median of the ratios of all pairs. Its bounds are
 * those of the Mann-Whitney test, at 98%, since a table has many rows.
 */
struct estimate estimate_change(const double *old, int olds, const double *new, int news)
{
	int count = olds * news;
	int tail = floor(count / 2.0 - 0.5 - Z_98 * sqrt(count * (olds + news + 1) / 12.0));
	double *ratios = allocated(calloc(count, sizeof(*ratios)));
	struct estimate result;

	for (int i = 0; i < count; i++)
		ratios[i] = new[i % news] == old[i / news] ? 1 : new[i % news] / old[i / news];
	qsort(ratios, count, sizeof(*ratios), ascending);
	result.median = sqrt(ratios[(count - 1) / 2] * ratios[count / 2]);
	result.low = tail < 0 ? NAN : ratios[tail];
	result.high = tail < 0 ? NAN : ratios[count - 1 - tail];
	result.uncertainty = (result.high - result.low) / 2 / result.median;
	free(ratios);
	return result;
}
