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
