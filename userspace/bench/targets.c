// SPDX-License-Identifier: GPL-2.0-only
/* The ratios that the project sets itself, and whether a run met them. */
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"
#include "yesdev.h"

/* A ratio of 1 is to be level, which holds within the precision asked of a run. */
#define LEVEL_TOLERANCE		0.05
/* A row that comes this near to its limit has met its target, whatever the ratio. */
#define NEAR_THE_LIMIT		0.95
/* Fewer samples cannot bound a median with 95% confidence. */
#define FEWEST_FOR_CONFIDENCE	6

static const struct target {
	const char *rows, *producer;
	double ratio;
	const char *against;	/* NULL for the better of the two rivals */
	bool by_cost;		/* of CPU time, and then the ratio is a ceiling */
} targets[] = {
	{ "real-*-1", "yesdev-alone", 1.5, NULL, false },
	{ "real-*-2", "yesdev-alone", 1.3, NULL, false },
	{ "real-*", "yesdev", 1, "yesdev-alone", false },
	{ "discard-1", "yesdev", 120, NULL, false },
	{ "discard-2", "yesdev", 40, NULL, false },
	{ "discard-[12]", "cat-9.11", 4, NULL, false },
	{ "copy-1", "yesdev", 2, NULL, false },
	{ "copy-2", "yesdev", 1.3, NULL, false },
	{ "copy-2", "yesdev", 0.4, NULL, true },
	{ "pv*", "yesdev", 10, NULL, false },
	{ "file*", "yesdev", 1.1, NULL, false },
	{ "file*", "yesdev", 1.4, "gnu-9.1", false },
	{ "socket", "yesdev", 1.1, NULL, false },
	{ "socket", "yesdev", 1.4, "gnu-9.1", false },
	{ "first-line*", "yesdev", 1.3, NULL, false },
	{ "first-line*", "yesdev-alone", 1.3, NULL, false },
	{ "direct", "/dev/yes", 0.9, "memcpy", false },
	{ "line-*", "yesdev", 10, NULL, false },
	{ "vouch-2", "yesdev", 100, NULL, false },
	{ "relay", "yescheck", 0.5, "to-null", false },
	{ "relay", "yescheck", 0.5, "to-pipe", false },
	{ "questions", "yesfeed", 0.5, "expect", false },
	{ "[!rf]*", "yesdev-alone", 1, NULL, false },
	{ "file*", "yesdev-alone", 1, NULL, false },
	{}
};

/* For the geometric mean of the real readers. */
static const struct mean_target {
	int cpus;
	const char *producer;
	enum kind against;
	double ratio;
} mean_targets[] = {
	{ 1, "yesdev-alone", PEERS, 2.2 },
	{ 2, "yesdev-alone", PEERS, 1.7 },
	{ 1, "yesdev", OURS_ALONE, 1.1 },
	{ 2, "yesdev", OURS_ALONE, 1.1 },
};

static bool applies(const struct target *target, const struct row *row)
{
	const struct cell *ours = cell_named(row, target->producer);

	if (!ours || fnmatch(target->rows, row->name, FNM_PATHNAME))
		return false;
	/* That target is for machines that have no module. */
	if (ours->producer->kind == OURS_ALONE && !access(YESDEV_PATH, F_OK))
		return false;
	if (target->against)
		return cell_named(row, target->against);
	return cell_named(row, "gnu-9.11") && cell_named(row, "uutils");
}

bool is_in_a_target(const struct row *row, const struct cell *cell)
{
	/* All of these go into the means, or show how far they could go. */
	if (row->reader)
		return true;
	for (const struct target *target = targets; target->rows; target++) {
		if (!applies(target, row))
			continue;
		if (cell == cell_named(row, target->producer) ||
		    (target->against ? cell == cell_named(row, target->against) :
				       cell->producer->kind == RIVAL))
			return true;
	}
	return false;
}

struct verdict {
	const struct cell *ours, *theirs;
	struct estimate ratio;
};

static struct verdict judge(const struct target *target, const struct row *row)
{
	const struct cell *ours = cell_named(row, target->producer);
	const struct cell *theirs = target->against ? cell_named(row, target->against) :
				    hardest_peer(row, ours, RIVAL, target->by_cost);

	return (struct verdict){ ours, theirs, compare_cells(ours, theirs, target->by_cost) };
}

bool has_uncertain_target(const struct row *row)
{
	for (const struct target *target = targets; target->rows; target++) {
		struct verdict verdict;

		if (!applies(target, row))
			continue;
		verdict = judge(target, row);
		if (verdict.ours->count < FEWEST_FOR_CONFIDENCE ||
		    verdict.ratio.uncertainty >= settings.precision)
			return true;
	}
	return false;
}

static void print_target(const struct target *target, const struct row *row)
{
	double floor = target->ratio == 1 ? 1 - LEVEL_TOLERANCE : target->ratio;
	struct verdict verdict = judge(target, row);
	double ratio = verdict.ratio.median;
	bool met = target->by_cost ? ratio <= target->ratio : ratio >= floor;
	bool at_limit = share_of_limit(row, verdict.ours) >= NEAR_THE_LIMIT;

	printf("  %-13s %-3s %-12s %8.3fx %-12s +/-%4.1f%%  %s %4gx  %s\n", row->name,
	       target->by_cost ? "CPU" : "", target->producer, ratio,
	       verdict.theirs->producer->name, verdict.ratio.uncertainty * 100,
	       target->by_cost ? "at most " : "at least", target->ratio,
	       met ? "met" : at_limit ? "at its limit, so met" : "MISSED");
}

static void print_mean_target(const struct mean_target *target, const struct row *rows)
{
	struct summary mean = summarise(rows, target->cpus, target->producer, target->against);

	if (!mean.rows || (target->against == PEERS && !access(YESDEV_PATH, F_OK)))
		return;
	printf("  real-*-%d, mean     %-12s %8.3fx %-21s  at least %4gx  %s\n", target->cpus,
	       target->producer, mean.ratio, target->against == PEERS ? "the best peer" :
	       "yesdev-alone", target->ratio, mean.ratio >= target->ratio ? "met" : "MISSED");
}

void print_targets(const struct row *rows)
{
	int count = 0;

	for (const struct row *row = rows; row->name; row++) {
		for (const struct target *target = targets; target->rows; target++) {
			if (!applies(target, row))
				continue;
			if (!count++)
				printf("Targets%s\n", settings.precision ? "" :
				       " (a rough guide without --precision)");
			print_target(target, row);
		}
	}
	for (size_t i = 0; count && i < ARRAY_SIZE(mean_targets); i++)
		print_mean_target(&mean_targets[i], rows);
}
