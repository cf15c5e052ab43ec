// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "bench.h"

/* Fewer samples cannot bound a median with 95% confidence. */
#define FEWEST_FOR_CONFIDENCE	6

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

/* Round by round, so that a change in the machine's own speed cancels out. */
static struct estimate compare_cells(const struct cell *ours, const struct cell *theirs)
{
	int count = MIN(ours->count, theirs->count);
	double ratios[MAX_REPEATS];

	for (int i = 0; i < count; i++)
		ratios[i] = ours->rates[i] / theirs->rates[i];
	return estimate(ratios, count);
}

/* The producer of those kinds beside which @ours looks worst; NULL if there is none. */
static const struct cell *hardest_peer(const struct row *row, const struct cell *ours,
				       enum kind kinds)
{
	const struct cell *hardest = NULL;
	double lowest = INFINITY;

	for (const struct cell *cell = row->cells; cell->producer; cell++) {
		double lead;

		if (cell->failed || !(cell->producer->kind & kinds))
			continue;
		lead = compare_cells(ours, cell).median;
		if (!hardest || lead < lowest) {
			hardest = cell;
			lowest = lead;
		}
	}
	return hardest;
}

/* NAN on a row that has no peer. */
double ratio_to_peers(const struct row *row, const struct cell *cell)
{
	const struct cell *peer = hardest_peer(row, cell, PEERS | REFERENCE);

	return peer ? compare_cells(cell, peer).median : NAN;
}

/* Whether the cell's ratio needs more samples to be as certain as --precision asks. */
bool is_uncertain(const struct row *row, const struct cell *cell)
{
	const struct cell *peer = hardest_peer(row, cell, PEERS | REFERENCE);

	return peer && !cell->failed && cell->producer->kind & SUBJECTS &&
	       (cell->count < FEWEST_FOR_CONFIDENCE ||
		compare_cells(cell, peer).uncertainty >= settings.precision);
}

static const struct cell *cell_named(const struct row *row, const char *name)
{
	for (const struct cell *cell = row->cells; cell->producer; cell++)
		if (!cell->failed && !strcmp(cell->producer->name, name))
			return cell;
	return NULL;
}

/* NAN on a row that has no limit. */
double share_of_limit(const struct row *row, const struct cell *cell)
{
	const struct cell *limit = hardest_peer(row, cell, LIMITS);

	return limit ? compare_cells(cell, limit).median : NAN;
}

/* The producer @name beside the best peer, over the real readers on @cpus. */
struct summary summarise(const struct row *rows, int cpus, const char *name)
{
	struct summary summary = { .worst = INFINITY };
	double logarithms = 0;

	for (const struct row *row = rows; row->name; row++) {
		const struct cell *ours = cell_named(row, name), *theirs;
		double ratio;

		if (!row->reader || row->cpus != cpus || !ours)
			continue;
		theirs = hardest_peer(row, ours, PEERS);
		if (!theirs)
			continue;
		ratio = compare_cells(ours, theirs).median;
		logarithms += log(ratio);
		summary.rows++;
		if (ratio < summary.worst) {
			summary.worst = ratio;
			summary.worst_row = row->name;
		}
	}
	summary.ratio = exp(logarithms / summary.rows);
	return summary;
}
