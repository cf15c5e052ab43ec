// SPDX-License-Identifier: GPL-2.0-only
/* Check each producer on a row, then sample them in turn. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

/* Never the default line, and with letters that differ, so that a slip shows. */
static struct line make_line(size_t size)
{
	char *bytes;

	if (!size)
		return (struct line){ "y\n", 2 };
	bytes = allocate(size);
	for (size_t i = 0; i < size - 1; i++)
		bytes[i] = 'a' + (i + 13) % 23;
	bytes[size - 1] = '\n';
	return (struct line){ bytes, size };
}

static void take_sample(const struct row *row, struct cell *cell, bool checking)
{
	struct trial *trial = mmap(NULL, sizeof(*trial), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status;

	if (trial == MAP_FAILED)
		fail(errno, "cannot allocate a trial");
	if (!fork_child()) {
		*trial = (struct trial){ .row = row, .producer = cell->producer,
					 .line = make_line(row->line_size), .checking = checking };
		pin(0, 1);
		row->output(trial);
		_exit(0);
	}
	cell->failed = wait(&status) < 0 || status;
	if (!cell->failed && !checking) {
		cell->rates[cell->count] = trial->bytes / GIB / trial->seconds;
		cell->costs[cell->count++] = trial->cpu_seconds * 1000 / (trial->bytes / GIB);
	}
	munmap(trial, sizeof(*trial));
}

/* Returns false if a producer failed, or gave a wrong byte. */
bool measure_row(struct row *row)
{
	bool sound = true;

	row->cells = allocate(MAX_PRODUCERS * sizeof(*row->cells));
	for (const struct producer *producer = producers; producer->name; producer++)
		if (producer->kind & row->kinds && !producer->missing)
			row->cells[row->cell_count++].producer = producer;

	/* Round 0 is the check. Each round starts one further on, so no one always leads. */
	for (int round = 0; round <= settings.repeats; round++) {
		for (int i = 0; i < row->cell_count; i++) {
			struct cell *cell = &row->cells[(i + round) % row->cell_count];

			if (!cell->failed)
				take_sample(row, cell, !round);
			sound &= !cell->failed;
		}
	}
	return sound;
}
