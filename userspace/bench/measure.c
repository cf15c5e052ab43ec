// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cpus.h"
#include "lib/child.h"
#include "machine.h"
#include "measure.h"
#include "memory.h"
#include "mounts.h"
#include "neighbours.h"
#include "outputs.h"
#include "pipe_limit.h"
#include "process.h"
#include "producers.h"
#include "programs.h"
#include "readers.h"
#include "statistics.h"
#include "yesdev.h"

/* A row that looks noisy gets up to this many times its rounds. */
#define NOISY_ROUNDS	4

struct sample {
	atomic_int starting;
	struct run runs[MAX_PIPELINES];
};

/* Its letters differ, so that a slip shows. */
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

/* Runs in a child, and leaves its result in the struct run at @data. */
static void run_pipeline(void *data)
{
	struct run *run = data;

	/* Signals from the terminal must not stop a reader in the middle of a sample. */
	if (setpgid(0, 0))
		fail(errno, "cannot make a process group");
	run->line = make_line(run->row->line_size);
	if (run->row->cpus)
		pin(0, 1);
	if (run->producer->hides_device && !hide_device())
		fail(errno, "cannot hide " YESDEV_PATH " in a mount namespace");
	run->row->probe(run);
}

static void record(struct cell *cell, const struct run *runs, size_t count)
{
	double amount = 0, cpu_seconds = 0, start = INFINITY, end = 0;

	for (const struct run *run = runs; run < runs + count; run++) {
		amount += run->amount;
		cpu_seconds += run->cpu_seconds;
		start = fmin(start, run->start);
		end = fmax(end, run->end);
	}
	cell->rates[cell->count] = amount / (end - start);
	cell->costs[cell->count++] = amount ? cpu_seconds * 1000 / amount : INFINITY;
}

static void take_sample(const struct row *row, struct cell *cell, bool checking)
{
	struct sample *sample = map_shared(sizeof(*sample));
	int status;

	if (!sample)
		fail(errno, "no memory for a sample");
	sample->starting = row->pipelines;
	for (size_t i = 0; i < row->pipelines; i++) {
		sample->runs[i] = (struct run){ .row = row, .producer = cell->producer,
						    .checking = checking,
						    .starting = &sample->starting };
		if (start_in_child(run_pipeline, &sample->runs[i], SIGKILL) < 0)
			fail(errno, "cannot fork");
	}
	while (wait(&status) > 0) {
		cell->failed |= status;
		/* The others must not wait for one that failed to start. */
		sample->starting = 0;
	}
	if (!cell->failed && !checking)
		record(cell, sample->runs, row->pipelines);
	munmap(sample, sizeof(*sample));
}

/*
 * Each round starts one cell further on, so that no producer always follows the same one. A cell
 * that has sat out a round takes no more, since samples are paired. Returns whether any took one.
 */
static bool run_round(struct row *row, int round)
{
	bool all = round <= settings.repeats ||
		   (settings.precision && round <= NOISY_ROUNDS * settings.repeats &&
		    find_noise(row));
	bool due[MAX_PRODUCERS], any = false;

	for (int i = 0; i < row->cell_count; i++) {
		const struct cell *cell = &row->cells[i];

		due[i] = !cell->failed && cell->count >= round - 1 &&
			 (all || (settings.precision && needs_more_rounds(row, cell)));
		any |= due[i];
	}
	for (int i = round; i < round + row->cell_count; i++)
		if (due[i % row->cell_count])
			take_sample(row, &row->cells[i % row->cell_count], !round);
	fputc(any ? '.' : '\n', stderr);
	return any;
}

static bool is_installed(const char *program)
{
	char version[VERSION_SIZE];

	read_version(program, "--version", version);
	return *version;
}

/* Returns why the row cannot be measured on this machine, or NULL. */
static const char *find_obstacle(const struct row *row)
{
	if (row->cpus > machine.cpus)
		return "it needs two CPUs";
	if (row->new_pv && !*machine.new_pv)
		return "it needs --pv, with a current pv";
	if (row->probe == probe_pv && !row->new_pv && !*machine.pv)
		return "pv is not installed";
	if (row->probe == probe_program && !succeeds_in_a_child(can_count_reads, row))
		return "its reader is missing, or does not use read()";
	if (row->words && !(find_program(row) && is_installed(find_program(row))))
		return row->probe == probe_relay ? "its relay is missing" : "its reader is missing";
	if (row->needs && !is_installed(row->needs))
		return "a program that it runs is not installed";
	if (row->probe == probe_tcp && !succeeds_in_a_child(has_loopback, row))
		return "there is no loopback network, or this user may not choose " CONGESTION;
	if (row->probe == probe_beside_clients && !succeeds_in_a_child(can_send_the_device, row))
		return "the device cannot be sent to a socket here";
	if (row->fixed_pipe && !succeeds_in_a_child(can_forbid_pipe_growth, row))
		return "no seccomp filter can limit the size of pipes here";
	if (row->probe == probe_terminal && !succeeds_in_a_child(has_terminals, row))
		return "a pseudo-terminal cannot be opened";
	if (row->huge_pages && !succeeds_in_a_child(has_huge_pages, row))
		return "a tmpfs with huge pages cannot be mounted; try as root";
	return NULL;
}

/* Returns false if a producer failed, or gave a wrong byte. */
bool measure_row(struct row *row)
{
	row->cells = allocate((MAX_PRODUCERS + 1) * sizeof(*row->cells));
	row->skipped = find_obstacle(row);
	if (row->skipped)
		return true;
	for (const struct producer *producer = producers; producer->name; producer++)
		if (takes_part(producer, row) && !producer->missing)
			row->cells[row->cell_count++].producer = producer;

	/* Round 0 checks the bytes. */
	for (int round = 0; round <= MAX_REPEATS && run_round(row, round); round++)
		;

	for (const struct cell *cell = row->cells; cell->producer; cell++)
		if (cell->failed)
			return false;
	return true;
}
