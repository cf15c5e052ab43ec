// SPDX-License-Identifier: GPL-2.0-only
/*
 * The program that runs in the guests of scripts/paths and scripts/compare. chain.h has its terms.
 *
 * paths check MAP SEED CHAINS [NAME]
 *   Tests each I/O path of the running kernel, and then CHAINS random chains of them, or else only
 *   the path NAME. It saves the results in the file MAP.
 * paths count COSTS BASELINE [PROGRAM [ARGUMENT]...]
 *   Saves counts of instructions in the file COSTS. costs.h describes both files.
 *
 * The exit status is 1 if the kernel gave a wrong result, and 125 if a check cannot tell.
 */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <termios.h>
#include <unistd.h>

#include "costs.h"
#include "counters.h"
#include "lib/cli.h"
#include "lib/json.h"
#include "rounds.h"
#include "strategies.h"

#define FORMAT_VERSION	1
#define NAME_WIDTH	23
#define MAX_PATHS	32
/* This is 2^64 divided by the golden ratio, the multiplier of Fibonacci hashing. */
#define GOLDEN_RATIO	0x9e3779b97f4a7c15

/* Each path gets a round for each entry. A strategy that is repeated gets more seeds. */
static void (*const strategies[])(void) = {
	test_nonblocking, test_nonblocking, test_nonblocking, test_nonblocking, test_nonblocking,
	test_nonblocking, test_nonblocking, test_latency, test_blocking, test_blocking,
	test_blocking, test_multiple_waiters,
};

static unsigned long seed;
static const struct path *intact[MAX_PATHS];
static size_t intact_count;

/* Each kind of failure is described once, on the first path that shows it. */
static struct {
	char *kind;
	const char *path_name;
} failures[MAX_PATHS + 1];
static size_t failure_count;

/* The name reaches the console before the test starts, in case the kernel then crashes. */
static void announce(const char *name)
{
	printf("%-*s ", NAME_WIDTH, name);
	if (fflush(stdout))
		fail(errno, "write error");
	/* This fails if the output is not a terminal, and then there is nothing to wait for. */
	tcdrain(STDOUT_FILENO);
}

/* Each round has a seed of its own, so it is the same whatever went before it. */
static uint64_t seed_round(uint64_t number)
{
	uint64_t key = ((uint64_t)seed << 32) + number + 1;

	return (key * GOLDEN_RATIO) >> 16;
}

/* Returns the first line of a message, without its numbers. */
static char *kind_of_failure(const char *why)
{
	char *kind = allocated(strndup(why, strcspn(why, "\n")));
	char *end = kind;

	for (const char *next = kind; *next; next++) {
		if (!isdigit(*next))
			*end++ = *next;
	}
	*end = '\0';
	return kind;
}

static void describe_failure(const struct round_result *result)
{
	char *kind = kind_of_failure(result->why);

	for (size_t i = 0; i < failure_count; i++) {
		if (!strcmp(failures[i].kind, kind)) {
			printf("fails like \"%s\"\n", failures[i].path_name);
			free(kind);
			return;
		}
	}
	failures[failure_count].kind = kind;
	failures[failure_count++].path_name = chain->paths[0]->name;

	/* This names the paths again, because an oops may have been printed since announce(). */
	printf("FAILED: %s\n    with SEED=%lu", result->why, seed);
	if (!chain->paths[1]) {
		printf(" ONLY='%s'\n", chain->paths[0]->name);
		return;
	}
	for (int i = 0; i < MAX_CHAIN_PATHS && chain->paths[i]; i++)
		printf(", %s %s", i ? "then" : "in", chain->paths[i]->name);
	putchar('\n');
}

static void add_outcome(struct json *json, const struct round_result *result)
{
	static const char *const outcomes[] = {
		[INTACT] = "intact", [MISSING] = "missing", [FAILED] = "failed",
	};

	if (result->outcome == FAILED)
		describe_failure(result);
	json_text(json, "outcome", outcomes[result->outcome]);
	json_text(json, "why", *result->why ? result->why : NULL);
}

/* Stops at the first round that is not intact. Returns the fraction by reference, or else NAN. */
static double run_all_rounds(const struct path *path)
{
	size_t first_round = (path - paths) * ARRAY_SIZE(strategies);
	double by_reference;

	run_round(&path, 1, measure_zero_copy, 0);
	if (chain->result.outcome != INTACT)
		return NAN;
	by_reference = chain->result.by_reference;
	for (size_t i = 0; i < ARRAY_SIZE(strategies); i++) {
		run_round(&path, 1, strategies[i], seed_round(first_round + i));
		if (chain->result.outcome != INTACT)
			return NAN;
	}
	check_for_leaks(path);
	return chain->result.outcome == INTACT ? by_reference : NAN;
}

static void try_path(struct json *json, const struct path *path)
{
	double by_reference;

	announce(path->name);
	by_reference = run_all_rounds(path);
	if (chain->result.outcome == INTACT) {
		bool copies_wrongly = by_reference < 1 && !path->copies;

		/* The percentage is rounded down, so that 100% is exact. */
		printf("intact, %3d%% by reference%s\n", (int)(by_reference * 100),
		       copies_wrongly ? ": IT COPIES, and Linux does not" : "");
		intact[intact_count++] = path;
	} else if (chain->result.outcome == MISSING) {
		puts(chain->result.why);
	}
	json->on_new_line = true;
	json_open(json, NULL, '{');
	json_text(json, "name", path->name);
	add_outcome(json, &chain->result);
	json_number(json, "by_reference", 6, by_reference);
	json_bool(json, "should_not_copy", !path->copies);
	json_close(json, '}');
}

/* @only is the name of the one path to try, or NULL. */
static void try_paths(struct json *json, const char *only)
{
	json_open(json, "paths", '[');
	for (size_t i = 0; i < path_count; i++) {
		if (only && strcmp(only, paths[i].name))
			continue;
		try_path(json, &paths[i]);
		if (chain->result.kernel_tainted)
			break;
	}
	json_close(json, ']');
}

static const struct path *choose_intact_path(unsigned short state[3], bool starts_chain)
{
	const struct path *path;

	do
		path = intact[nrand48(state) % intact_count];
	while (path->from_device && !starts_chain);
	return path;
}

static void try_chain(unsigned long number)
{
	uint64_t round_seed = seed_round(MAX_PATHS * ARRAY_SIZE(strategies) + number);
	unsigned short state[3] = { round_seed >> 8, round_seed >> 24, number };
	const struct path *chosen[MAX_CHAIN_PATHS];
	int length = 2 + nrand48(state) % (MAX_CHAIN_PATHS - 1);

	for (int i = 0; i < length; i++)
		chosen[i] = choose_intact_path(state, i == 0);
	run_round(chosen, length, strategies[nrand48(state) % ARRAY_SIZE(strategies)], round_seed);
}

static void try_chains(struct json *json, unsigned long count)
{
	unsigned long number;

	announce("chains");
	for (number = 0; number < count; number++) {
		try_chain(number);
		if (chain->result.outcome != INTACT)
			break;
	}
	json->on_new_line = true;
	json_open(json, "chains", '{');
	json_count(json, "passed", number);
	add_outcome(json, &chain->result);
	json_close(json, '}');
	if (number == count)
		printf("intact, all %lu\n", count);
	else
		printf("    which is chain %lu\n", number + 1);
}

static FILE *open_file(const char *path, const char *mode)
{
	FILE *file = fopen(path, mode);

	if (!file)
		fail(errno, "cannot open '%s'", path);
	return file;
}

static int check_paths(const char *map_path, unsigned long chain_count, const char *only)
{
	struct json json = { .file = open_file(map_path, "w") };
	struct utsname names;

	if (uname(&names))
		fail(errno, "cannot read the kernel's version");
	printf("The zero-copy map of Linux %s, with SEED=%lu\n", names.release, seed);
	json_open(&json, NULL, '{');
	json_count(&json, "version", FORMAT_VERSION);
	json_text(&json, "kernel", names.release);
	json_count(&json, "seed", seed);
	try_paths(&json, only);
	if (!failure_count && !only && chain_count)
		try_chains(&json, chain_count);
	json_close(&json, '}');
	if (ferror(json.file) || fclose(json.file))
		fail(errno, "cannot write '%s'", map_path);
	if (fflush(stdout))
		fail(errno, "write error");
	return failure_count ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char *argv[])
{
	failure_status = CANNOT_TELL;
	prepare_rounds(getenv("REAL_TIME"));
	if (argc >= 5 && !strcmp(argv[1], "check")) {
		seed = strtoul(argv[3], NULL, 10);
		return check_paths(argv[2], strtoul(argv[4], NULL, 10), argv[5]);
	}
	if (argc >= 4 && !strcmp(argv[1], "count")) {
		FILE *costs = open_file(argv[2], "w");

		if (!count_costs(costs, open_file(argv[3], "r"), &argv[4]))
			return EXIT_FAILURE;
		return EXIT_SUCCESS;
	}
	fail(0, "run this through scripts/paths");
}
