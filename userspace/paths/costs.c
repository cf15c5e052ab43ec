// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counting the instructions of each operation. The guest's clock advances by one nanosecond for
 * each instruction, so an operation is simply timed.
 */
#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "costs.h"
#include "failures.h"
#include "lib/child.h"
#include "lib/cli.h"
#include "lib/clock.h"
#include "operations.h"
#include "profile.h"
#include "rounds.h"

/* Take the minimum of this many batches, to exclude timer interrupts. */
#define BATCHES		21
#define BATCH_SECONDS	0.0001
/*
 * With a multiple of 4, work that the kernel does on every second or fourth call has the same share
 * of each batch.
 */
#define BATCH_MULTIPLE	4
#define WARM_UP_COUNT	50
/* An operation that takes longer than this is repeated less often, and not in batches. */
#define SLOW_SECONDS	0.001
#define SLOW_REPEATS	7
/* This fraction is just below WORTH_EXPLAINING in scripts/yesvm/compare/report.py. */
#define WORTH_A_PROFILE	0.0029

/* These are the arguments and the result of the round that is running. */
static const struct operation *operation;
static FILE *output;
static long long *instructions;

/* Returns the mean seconds of one operation. */
static double time_batch(int count)
{
	double start = now();

	for (int i = 0; i < count; i++)
		operation->operate();
	return (now() - start) / count;
}

static double time_fastest_batch(int batches, int count)
{
	double minimum = INFINITY;

	for (int i = 0; i < batches; i++)
		minimum = fmin(minimum, time_batch(count));
	return minimum;
}

static double time_operation(void)
{
	int count = BATCH_MULTIPLE;

	if (time_fastest_batch(2, 1) > SLOW_SECONDS)
		return time_fastest_batch(SLOW_REPEATS, 1);
	time_batch(WARM_UP_COUNT);
	while (time_batch(count) * count < BATCH_SECONDS)
		count *= 2;
	return time_fastest_batch(BATCHES, count);
}

/*
 * Whether a task that is woken preempts its waker depends on the fair scheduler's history, and that
 * changes a count by up to 20%. Among real-time tasks of one priority, it never does. io_uring's
 * workers inherit this policy.
 */
static void prepare_operation(void)
{
	set_up(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 }),
	       "get a real-time priority");
	operation->prepare();
}

/* The round ends here, because the checks that would follow are about a stream. */
static void finish_object(struct json *json)
{
	json_close(json, '}');
	if (fflush(output) || ferror(output))
		fail(errno, "cannot write the counts of instructions");
	_exit(0);
}

static void count_operation(void)
{
	struct json json = { .file = output };

	prepare_operation();
	*instructions = llround(time_operation() * 1e9);
	json_open(&json, NULL, '{');
	json_text(&json, "name", operation->name);
	json_count(&json, "instructions", *instructions);
	finish_object(&json);
}

static void profile_operation(void)
{
	struct json json = { .file = output };

	prepare_operation();
	json_open(&json, NULL, '{');
	json_text(&json, "name", operation->name);
	add_profile(&json, operation->operate);
	finish_object(&json);
}

static bool matches_baseline(FILE *baseline, long long count)
{
	long long old_count;
	char name[64];

	rewind(baseline);
	while (fscanf(baseline, "%lld %63[^\n]", &old_count, name) == 2) {
		if (!strcmp(name, operation->name))
			return fabs((double)count / old_count - 1) < WORTH_A_PROFILE;
	}
	return false;
}

/* An operation that this kernel lacks is left out, and that is no failure. */
static bool run_for_operation(void (*measure)(void))
{
	run_round(&operation->path, 1, measure, 0);
	if (chain->result.outcome != FAILED)
		return true;
	complain(0, "cannot count '%s': %s", operation->name, chain->result.why);
	if (chain->result.kernel_tainted)
		exit(EXIT_FAILURE);
	return false;
}

bool count_costs(FILE *file, FILE *baseline, char *program[])
{
	static struct operation operations[MAX_OPERATIONS];
	size_t count = list_operations(operations, program);
	long long *counts = map_shared(count * sizeof(*counts));
	bool is_complete = true;

	if (!counts)
		fail(errno, "cannot share memory");
	output = file;
	for (size_t i = 0; i < count; i++) {
		operation = &operations[i];
		instructions = &counts[i];
		if (!run_for_operation(count_operation))
			is_complete = false;
	}

	/* The profiles come last, so that which of them are taken cannot affect any count. */
	read_symbols();
	for (size_t i = 0; i < count; i++) {
		operation = &operations[i];
		if (!counts[i] || matches_baseline(baseline, counts[i]))
			continue;
		if (!run_for_operation(profile_operation))
			is_complete = false;
	}
	return is_complete;
}
