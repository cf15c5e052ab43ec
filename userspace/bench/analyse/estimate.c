// SPDX-License-Identifier: GPL-2.0-only
/* Medians and their confidence intervals, by methods that assume no distribution. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/options.h"
#include "estimate.h"
#include "lib/cli.h"

/* A normal variable is within this many standard deviations of its mean 98 times in 100. */
#define Z_98	2.326

static int ascending(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	if (a == b)
		return 0;
	return a < b ? -1 : 1;
}

/*
 * Returns how many sorted samples to drop from each end, so that the rest bound the median with 95%
 * confidence. Each sample is below the true median with probability 0.5, so this is the size of the
 * 2.5% tail of a binomial distribution. Fewer than 6 samples cannot reach that confidence, and give
 * their whole range.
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
 * This is the Hodges-Lehmann estimate: the median of the ratios of all pairs. Its bounds are those
 * of the Mann-Whitney test. The level is 98%, to keep false alarms rare in a table of many rows.
 */
struct estimate estimate_change(const double *old, int old_count, const double *new, int new_count)
{
	int count = old_count * new_count;
	double deviation = sqrt(count * (old_count + new_count + 1) / 12.0);
	int tail = floor(count / 2.0 - 0.5 - Z_98 * deviation);
	double *ratios = allocated(calloc(count, sizeof(*ratios)));
	struct estimate result;

	for (int i = 0; i < count; i++) {
		double before = old[i / new_count], after = new[i % new_count];

		/* Two zeros are equal, and must not give NAN. */
		ratios[i] = after == before ? 1 : after / before;
	}
	qsort(ratios, count, sizeof(*ratios), ascending);
	result.median = sqrt(ratios[(count - 1) / 2] * ratios[count / 2]);
	result.low = tail < 0 ? NAN : ratios[tail];
	result.high = tail < 0 ? NAN : ratios[count - 1 - tail];
	result.uncertainty = (result.high - result.low) / 2 / result.median;
	free(ratios);
	return result;
}
