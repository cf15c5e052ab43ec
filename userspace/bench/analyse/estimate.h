/* SPDX-License-Identifier: GPL-2.0-only */
/* Medians and their confidence intervals, by methods that assume no distribution. */
#ifndef ESTIMATE_H
#define ESTIMATE_H

/* Fewer samples cannot bound a median with 95% confidence. */
#define MIN_CONFIDENT_SAMPLES	6

struct estimate {
	double median, low, high;
	double uncertainty;		/* of the median, as a fraction of it */
};

struct estimate estimate(const double *samples, int count);
/* The ratio of new to old. Its bounds are NAN if the samples are too few to give any. */
struct estimate estimate_change(const double *old, int old_count, const double *new, int new_count);

#endif
