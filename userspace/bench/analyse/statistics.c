// SPDX-License-Identifier: GPL-2.0-only
/* Comparing the cells of a row, and summarising families of rows. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "bench/plan/machine.h"
#include "estimate.h"
#include "statistics.h"

/* A peer that has less than this share of the best one's speed will not overtake it. */
#define FAR_BEHIND	0.6
/* A row is noisy if a producer exceeds its limit by more than this factor. */
#define LIMIT_TOLERANCE	1.05
/* It is noisy too if yes and yesfeed, which share an engine, differ by more than this one. */
#define SAME_ENGINE_TOLERANCE	1.15

/* The cells are compared round by round, so that a change in the machine's own speed cancels. */
static struct estimate compare_cells(const struct cell *ours, const struct cell *theirs)
{
	int count = MIN(ours->count, theirs->count);
	double ratios[MAX_REPEATS];

	for (int i = 0; i < count; i++)
		ratios[i] = ours->rates[i] / theirs->rates[i];
	return estimate(ratios, count);
}

/* Returns the lowest ratio of @ours to any producer that has @role. */
static struct estimate compare_with_best(const struct row *row, const struct cell *ours,
					 enum role role)
{
	struct estimate worst = { NAN, NAN, NAN, NAN };

	if (ours->failed)
		return worst;
	for (const struct cell *cell = row->cells; cell->producer; cell++) {
		struct estimate ratio;

		if (cell->failed || cell->producer->role != role)
			continue;
		ratio = compare_cells(ours, cell);
		if (isnan(worst.median) || isnan(ratio.median) || ratio.median < worst.median)
			worst = ratio;
	}
	return worst;
}

struct estimate ratio_to_peers(const struct row *row, const struct cell *cell)
{
	return compare_with_best(row, cell, PEER);
}

struct estimate share_of_limit(const struct row *row, const struct cell *cell)
{
	return compare_with_best(row, cell, LIMIT);
}

static bool is_uncertain(const struct row *row, const struct cell *cell)
{
	struct estimate ratio = ratio_to_peers(row, cell);

	if (cell->producer->role != SUBJECT || isnan(ratio.median))
		return false;
	return cell->count < MIN_CONFIDENT_SAMPLES || ratio.uncertainty >= settings.precision;
}

/* A peer goes on for as long as a subject does, unless it is clearly not the fastest. */
bool needs_more_rounds(const struct row *row, const struct cell *cell)
{
	if (cell->producer->role != PEER)
		return is_uncertain(row, cell);
	for (const struct cell *other = row->cells; other->producer; other++)
		if (is_uncertain(row, other) && other->count >= cell->count)
			return cell->count < MIN_CONFIDENT_SAMPLES ||
			       ratio_to_peers(row, cell).median > FAR_BEHIND;
	return false;
}

static const struct cell *cell_named(const struct row *row, const char *name)
{
	for (const struct cell *cell = row->cells; cell->producer; cell++)
		if (!cell->failed && !strcmp(cell->producer->name, name))
			return cell;
	return NULL;
}

const char *find_noise(const struct row *row)
{
	const struct cell *yes = cell_named(row, machine.has_device ? "yesdev" : "yesdev-alone");
	const struct cell *feed = cell_named(row, "yesfeed-bytes");

	if (yes && feed && fabs(log(compare_cells(yes, feed).median)) > log(SAME_ENGINE_TOLERANCE))
		return "fastyes and yesfeed differ in speed";
	/* A real program may be faster on a pipe than on a file, so its limit is not a bound. */
	if (row->family != NO_FAMILY)
		return NULL;
	for (const struct cell *cell = row->cells; cell->producer; cell++)
		if (share_of_limit(row, cell).median > LIMIT_TOLERANCE)
			return "a producer is faster than the upper limit";
	return NULL;
}

struct summary summarise(const struct row *rows, enum family family, int cpus, const char *name)
{
	struct summary summary = { .worst = INFINITY };
	double logarithms = 0, squares = 0;

	for (const struct row *row = rows; row->name; row++) {
		const struct cell *ours = cell_named(row, name);
		struct estimate ratio;

		if (row->family != family || row->cpus != cpus || !ours)
			continue;
		ratio = ratio_to_peers(row, ours);
		if (isnan(ratio.median))
			continue;
		logarithms += log(ratio.median);
		squares += ratio.uncertainty * ratio.uncertainty;
		summary.rows++;
		if (ratio.median < summary.worst) {
			summary.worst = ratio.median;
			summary.worst_row = row->name;
		}
	}
	summary.ratio = exp(logarithms / summary.rows);
	summary.uncertainty = sqrt(squares) / summary.rows;
	return summary;
}
