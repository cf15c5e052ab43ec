// SPDX-License-Identifier: GPL-2.0-only
/* Printing the results as a table. */
#include <math.h>
#include <string.h>

#include "bench/analyse/estimate.h"
#include "bench/analyse/statistics.h"
#include "bench/measure/programs.h"
#include "bench/plan/machine.h"
#include "bench/plan/producers.h"
#include "table.h"

#define BUSY_CPUS	0.2

void print_machine(void)
{
	printf("Linux %s, %d x %s (%s), governor %s\n", machine.kernel, machine.cpus, machine.cpu,
	       machine.platform, machine.governor);
	if (machine.busy > BUSY_CPUS)
		printf("WARNING: this machine is busy (%.1f CPUs), which spoils the ratios\n",
		       machine.busy);
}

static bool is_used(const struct producer *producer, const struct row *rows)
{
	for (const struct row *row = rows; row->name; row++)
		if (takes_part(producer, row) ||
		    (row->words && !strcmp(row->words[0], producer->name)))
			return true;
	return false;
}

void print_producers(const struct row *rows)
{
	bool has_pv = false;

	for (const struct row *row = rows; row->name; row++)
		if (row->sample == sample_pv && *machine.pv)
			has_pv = true;
	for (const struct producer *producer = producers; producer->name; producer++) {
		if (!is_used(producer, rows))
			continue;
		if (producer->install_hint && !producer->path)
			printf("  %-14s missing: %s; then add --peer %s=PATH\n", producer->name,
			       producer->install_hint, producer->name);
		else if (producer->missing)
			printf("  %-14s missing: %s\n", producer->name, producer->missing);
		else if (*producer->version)
			printf("  %-14s %s\n", producer->name, producer->version);
	}
	if (has_pv)
		printf("  %-14s %s\n", "pv " PV_FLAGS, machine.pv);
	if (*machine.new_pv)
		printf("  %-14s %s\n", "pv-new", machine.new_pv);
	printf("Ratios are to the fastest peer. CPU is the producer's.\n\n");
}

static void print_cell(const struct row *row, const struct cell *cell)
{
	struct estimate rate = estimate(cell->rates, cell->count);
	struct estimate ratio = ratio_to_peers(row, cell);
	double share = share_of_limit(row, cell).median;

	printf("%9.4g %5.1f%% ", rate.median, rate.uncertainty * 100);
	if (isnan(ratio.median))
		printf("%9s %6s", "-", "");
	else
		printf("%8.2fx %5.1f%%", ratio.median, ratio.uncertainty * 100);
	printf(" %10.4g", estimate(cell->cpu_ms, cell->count).median);
	if (!isnan(share) && cell->producer->role != LIMIT)
		printf(" %5.0f%% of the limit", share * 100);
	printf("\n");
}

void print_row(const struct row *row)
{
	if (row->skipped) {
		printf("%s: skipped, because %s\n\n", row->name, row->skipped);
		return;
	}
	printf("%-28s %3s/s %6s %9s %6s CPU ms/%s\n", row->name, row->unit, "+/-", "ratio", "+/-",
	       row->unit);
	for (const struct cell *cell = row->cells; cell->producer; cell++) {
		printf("  %-22s ", cell->producer->name);
		if (cell->failed)
			printf("   FAILED\n");
		else
			print_cell(row, cell);
	}
	if (row->remark)
		printf("  (%s)\n", row->remark);
	if (find_noise(row))
		printf("  NOISY: %s, so do not trust this row\n", find_noise(row));
	printf("\n");
}

static void print_summary(const struct row *rows, enum family family, int cpus)
{
	const char *readers = family == COPYING ? "copy" : "splice";
	bool first = true;

	for (const struct producer *producer = producers; producer->name; producer++) {
		struct summary mean = summarise(rows, family, cpus, producer->name);

		if (!mean.rows || producer->role != SUBJECT)
			continue;
		if (first)
			printf("The geometric mean of %d real readers that %s, on %d CPU%s:\n",
			       mean.rows, readers, cpus, cpus == 1 ? "" : "s");
		first = false;
		printf("  %-14s %7.2fx the best peer, +/- %.0f%%; %.2fx on %s\n", producer->name,
		       mean.ratio, mean.uncertainty * 100, mean.worst, mean.worst_row);
	}
}

void print_summaries(const struct row *rows)
{
	print_summary(rows, COPYING, 1);
	print_summary(rows, COPYING, 2);
	print_summary(rows, SPLICING, 1);
	print_summary(rows, SPLICING, 2);
}
