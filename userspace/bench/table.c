// SPDX-License-Identifier: GPL-2.0-only
/* The results, for people. */
#include <math.h>

#include "bench.h"

#define BUSY_CPUS	0.2

void print_machine(void)
{
	printf("Linux %s, %d x %s (%s), governor %s\n", machine.kernel, machine.cpus, machine.cpu,
	       machine.platform, machine.governor);
	if (machine.busy > BUSY_CPUS)
		printf("WARNING: this machine is busy (%.1f CPUs), which spoils the ratios\n",
		       machine.busy);
}

void print_producers(const struct row *rows)
{
	enum kind used = 0;
	bool has_pv = false;

	for (const struct row *row = rows; row->name; row++) {
		used |= row->kinds;
		has_pv |= row->output == pv_output && *machine.pv;
	}
	for (const struct producer *producer = producers; producer->name; producer++) {
		if (!(producer->kind & used))
			continue;
		if (producer->advice && !producer->path)
			printf("  %-14s missing: %s; then add --peer %s=PATH\n", producer->name,
			       producer->advice, producer->name);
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
	double ratio = ratio_to_peers(row, cell), share = share_of_limit(row, cell);

	printf("%9.4g %5.1f%% ", rate.median, rate.uncertainty * 100);
	if (isnan(ratio))
		printf("%9s", "-");
	else
		printf("%8.2fx", ratio);
	printf(" %10.4g", estimate(cell->costs, cell->count).median);
	if (!isnan(share) && !(cell->producer->kind & LIMITS))
		printf(" %5.0f%% of the limit", share * 100);
	printf("\n");
}

void print_row(const struct row *row)
{
	if (row->skipped) {
		printf("%s: skipped, because %s\n\n", row->name, row->skipped);
		return;
	}
	printf("%-28s %3s/s %6s %9s CPU ms/%s\n", row->name, row->unit, "+/-", "ratio", row->unit);
	for (const struct cell *cell = row->cells; cell->producer; cell++) {
		printf("  %-22s ", cell->producer->name);
		if (cell->failed)
			printf("   FAILED\n");
		else
			print_cell(row, cell);
	}
	if (row->remark)
		printf("  (%s)\n", row->remark);
	printf("\n");
}

void print_summaries(const struct row *rows)
{
	for (const struct producer *producer = producers; producer->name; producer++) {
		for (int cpus = 1; cpus <= 2 && producer->kind & (OURS | OURS_ALONE); cpus++) {
			struct summary mean = summarise(rows, cpus, producer->name);

			if (mean.rows)
				printf("%s on %d CPU%s: %.2fx the best peer, %s; %.2fx on %s\n",
				       producer->name, cpus, cpus == 1 ? "" : "s", mean.ratio,
				       "as the geometric mean of the real readers", mean.worst,
				       mean.worst_row);
		}
	}
}
