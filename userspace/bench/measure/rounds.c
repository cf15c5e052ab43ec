// SPDX-License-Identifier: GPL-2.0-only
/*
 * Measuring one row: each producer's bytes are verified, and then the producers are sampled in
 * rounds.
 */
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/analyse/statistics.h"
#include "bench/plan/machine.h"
#include "bench/plan/producers.h"
#include "bench/system/cpus.h"
#include "bench/system/memory.h"
#include "bench/system/mounts.h"
#include "bench/system/pipe_limit.h"
#include "bench/system/process.h"
#include "lib/child.h"
#include "neighbours.h"
#include "outputs.h"
#include "programs.h"
#include "readers.h"
#include "rounds.h"
#include "yesdev.h"

/* A row that looks noisy gets up to this many times its rounds. */
#define NOISY_ROUNDS	4

/* This is shared with the processes of the runs. */
struct shared_sample {
	atomic_int starting;
	struct run runs[MAX_PIPELINES];
};

/* Returns a line of @size bytes. Its letters vary, so that a byte at a wrong offset differs. */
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
		pin_to_cpus(0, 1);
	if (run->producer->hides_device && !hide_device())
		fail(errno, "cannot hide " YESDEV_PATH " in a mount namespace");
	run->row->sample(run);
}

static void record_sample(struct cell *cell, const struct run *runs, size_t count)
{
	double amount = 0, cpu_seconds = 0, start = INFINITY, end = 0;

	for (const struct run *run = runs; run < runs + count; run++) {
		amount += run->amount;
		cpu_seconds += run->cpu_seconds;
		start = fmin(start, run->start);
		end = fmax(end, run->end);
	}
	cell->rates[cell->count] = amount / (end - start);
	cell->cpu_ms[cell->count] = amount ? cpu_seconds * 1000 / amount : INFINITY;
	cell->count++;
}

static void take_sample(const struct row *row, struct cell *cell, bool checking)
{
	struct shared_sample *sample = map_shared(sizeof(*sample));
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
		if (status)
			cell->failed = true;
		/* The others must not wait for one that failed to start. */
		sample->starting = 0;
	}
	if (errno != ECHILD)
		fail(errno, "cannot wait for a child");
	if (!cell->failed && !checking)
		record_sample(cell, sample->runs, row->pipelines);
	munmap(sample, sizeof(*sample));
}

static bool is_round_for_all(const struct row *row, int round)
{
	if (round <= settings.repeats)
		return true;
	return settings.precision && round <= NOISY_ROUNDS * settings.repeats && find_noise(row);
}

static bool is_due(const struct row *row, const struct cell *cell, int round)
{
	/* Samples are compared round by round, so a cell that has missed one takes no more. */
	if (cell->failed || cell->count < round - 1)
		return false;
	if (is_round_for_all(row, round))
		return true;
	return settings.precision && needs_more_rounds(row, cell);
}

/* Round 0 verifies the bytes, and later rounds are timed. Returns whether any cell took part. */
static bool run_round(struct row *row, int round)
{
	bool due[MAX_PRODUCERS], any = false;

	for (int i = 0; i < row->cell_count; i++)
		due[i] = is_due(row, &row->cells[i], round);
	for (int turn = 0; turn < row->cell_count; turn++) {
		/* The order rotates, so that no producer always goes first. */
		int i = (round + turn) % row->cell_count;

		if (!due[i])
			continue;
		take_sample(row, &row->cells[i], round == 0);
		any = true;
	}
	fputc(any ? '.' : '\n', stderr);
	return any;
}

static bool is_installed(const char *program)
{
	char version[VERSION_SIZE];

	if (!program)
		return false;
	read_version(program, "--version", version);
	return *version;
}

/* Returns why the row cannot be measured on this machine, or NULL. */
static const char *why_skipped(const struct row *row)
{
	if (row->cpus > machine.cpus)
		return "it needs two CPUs";
	if (row->new_pv && !*machine.new_pv)
		return "it needs --pv, with a current pv";
	if (row->sample == sample_pv && !row->new_pv && !*machine.pv)
		return "pv is not installed";
	if (row->sample == sample_program && !succeeds_in_a_child(can_count_reads, row))
		return "its reader is missing, or does not use read()";
	if (row->words && !is_installed(find_program(row))) {
		if (row->sample == sample_relay)
			return "its relay is missing";
		return "its reader is missing";
	}
	if (row->needs && !is_installed(row->needs))
		return "a program that it runs is not installed";
	if (row->sample == sample_tcp && !succeeds_in_a_child(has_loopback, row))
		return "there is no loopback network, or this user may not choose " CONGESTION;
	if (row->sample == sample_beside_clients && !succeeds_in_a_child(can_send_the_device, row))
		return "the device cannot be sent to a socket here";
	if (row->fixed_pipe && !succeeds_in_a_child(can_forbid_pipe_growth, row))
		return "no seccomp filter can limit the size of pipes here";
	if (row->sample == sample_terminal && !succeeds_in_a_child(has_terminals, row))
		return "a pseudo-terminal cannot be opened";
	if (row->huge_pages && !succeeds_in_a_child(has_huge_pages, row))
		return "a tmpfs with huge pages cannot be mounted; try as root";
	return NULL;
}

/* Returns false if a producer failed, or gave a wrong byte. */
bool measure_row(struct row *row)
{
	row->cells = allocate((MAX_PRODUCERS + 1) * sizeof(*row->cells));
	row->skipped = why_skipped(row);
	if (row->skipped)
		return true;
	for (const struct producer *producer = producers; producer->name; producer++)
		if (takes_part(producer, row) && !producer->missing)
			row->cells[row->cell_count++].producer = producer;

	for (int round = 0; round <= MAX_REPEATS; round++) {
		if (!run_round(row, round))
			break;
	}

	for (const struct cell *cell = row->cells; cell->producer; cell++)
		if (cell->failed)
			return false;
	return true;
}
