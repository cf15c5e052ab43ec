// SPDX-License-Identifier: GPL-2.0-only
/* The results, for people. */
#include <math.h>

#include "bench.h"

void print_producers(void)
{
	for (const struct producer *producer = producers; producer->name; producer++) {
		if (!producer->missing)
			printf("%-14s %s\n", producer->name, producer->version);
		else if (producer->path)
			printf("%-14s missing: %s\n", producer->name, producer->missing);
		else
			printf("%-14s missing: %s; then add --peer %s=PATH\n", producer->name,
			       producer->advice, producer->name);
	}
}

void print_row(const struct row *row)
{
	double best = NAN;

	for (const struct cell *cell = row->cells; cell < row->cells + row->cell_count; cell++)
		if (!cell->failed && cell->producer->kind & (RIVAL | PEER))
			best = fmax(best, estimate(cell->rates, cell->count).median);

	printf("\n%-22s %9s %6s %9s %10s\n", row->name, "GiB/s", "+/-", "ratio", "CPU ms/GiB");
	for (const struct cell *cell = row->cells; cell < row->cells + row->cell_count; cell++) {
		struct estimate rate;

		if (cell->failed) {
			printf("  %-20s    failed\n", cell->producer->name);
			continue;
		}
		rate = estimate(cell->rates, cell->count);
		printf("  %-20s %9.4g %5.1f%% %8.2fx %10.4g\n", cell->producer->name, rate.median,
		       rate.uncertainty * 100, rate.median / best,
		       estimate(cell->costs, cell->count).median);
	}
}
