// SPDX-License-Identifier: GPL-2.0-only
/* Check each producer on a row, then sample them in turn. */
#include <errno.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"
#include "yesdev.h"

struct sample {
	atomic_int starting;
	struct trial trials[MAX_PIPELINES];
};

/* Never the default line, and with letters that differ, so that a slip shows. */
static struct line make_line(size_t size)
{
	char *bytes;

	if (!size)
		return DEFAULT_LINE;
	bytes = allocate(size);
	for (size_t i = 0; i < size - 1; i++)
		bytes[i] = 'a' + (i + 13) % 23;
	bytes[size - 1] = '\n';
	return (struct line){ bytes, size };
}

static pid_t start_trial(struct trial *trial)
{
	pid_t pid = fork_child();

	if (pid)
		return pid;
	trial->line = make_line(trial->row->line_size);
	if (trial->row->cpus)
		pin(0, 1);
	if (trial->producer->kind == OURS_ALONE && !hide_device())
		fail(errno, "cannot hide " YESDEV_PATH " in a mount namespace");
	trial->row->output(trial);
	_exit(0);
}

static void record(struct cell *cell, const struct trial *trials, size_t count)
{
	double amount = 0, cpu_seconds = 0, start = INFINITY, end = 0;

	for (const struct trial *trial = trials; trial < trials + count; trial++) {
		amount += trial->amount;
		cpu_seconds += trial->cpu_seconds;
		start = fmin(start, trial->start);
		end = fmax(end, trial->end);
	}
	cell->rates[cell->count] = amount / (end - start);
	cell->costs[cell->count++] = amount ? cpu_seconds * 1000 / amount : INFINITY;
}

static void take_sample(const struct row *row, struct cell *cell, bool checking)
{
	struct sample *sample = mmap(NULL, sizeof(*sample), PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status;

	if (sample == MAP_FAILED)
		fail(errno, "no memory for a sample");
	sample->starting = row->pipelines;
	for (size_t i = 0; i < row->pipelines; i++) {
		sample->trials[i] = (struct trial){ .row = row, .producer = cell->producer,
						    .checking = checking,
						    .starting = &sample->starting };
		start_trial(&sample->trials[i]);
	}
	while (wait(&status) > 0) {
		cell->failed |= status;
		/* The others must not wait for one that failed to start. */
		sample->starting = 0;
	}
	if (!cell->failed && !checking)
		record(cell, sample->trials, row->pipelines);
	munmap(sample, sizeof(*sample));
}

/* Each round starts one cell further on, so that no producer always follows the same one. */
static void run_round(struct row *row, int round)
{
	for (int i = 0; i < row->cell_count; i++) {
		struct cell *cell = &row->cells[(i + round) % row->cell_count];
		bool compared = cell->producer->kind & (SUBJECTS | PEERS | REFERENCE | LIMITS);

		if (!cell->failed && (round <= settings.repeats || compared))
			take_sample(row, cell, !round);
	}
	fputc('.', stderr);
}

static bool has_uncertain_ratio(const struct row *row)
{
	for (const struct cell *cell = row->cells; cell->producer; cell++)
		if (is_uncertain(row, cell))
			return true;
	return false;
}

/* Returns false if a producer failed, or gave a wrong byte. */
bool measure_row(struct row *row)
{
	int round;

	row->cells = allocate((MAX_PRODUCERS + 1) * sizeof(*row->cells));
	row->skipped = find_obstacle(row);
	if (row->skipped)
		return true;
	for (const struct producer *producer = producers; producer->name; producer++)
		if (producer->kind & row->kinds && !producer->missing)
			row->cells[row->cell_count++].producer = producer;

	/* Round 0 checks the bytes. */
	for (round = 0; round <= settings.repeats; round++)
		run_round(row, round);
	while (settings.precision && round <= MAX_REPEATS && has_uncertain_ratio(row))
		run_round(row, round++);
	fputc('\n', stderr);

	for (const struct cell *cell = row->cells; cell->producer; cell++)
		if (cell->failed)
			return false;
	return true;
}
