// SPDX-License-Identifier: GPL-2.0-only
/*
 * paths MAP SEED CHAINS [COSTS]: try each path and some chains of them, and save the map as JSON.
 * It runs in a guest, for scripts/paths and scripts/compare. The status is 1 if one fails.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <termios.h>
#include <unistd.h>

#include "costs.h"
#include "lib/cli.h"
#include "rounds.h"

#define FORMAT_VERSION	1
#define NAME_WIDTH	23
#define MAX_PATHS	32

static void (*const drivers[])(void) = {
	take_turns, take_turns, take_turns, take_turns, take_turns, take_turns, take_turns,
	send_trickle, send_bursts, send_bursts, send_bursts, wake_crowds,
};

static unsigned long seed;
static const struct path *intact[MAX_PATHS];
static size_t intact_count;
static bool failed;

/* If the kernel dies, its console must already show where. */
static void announce(const char *name)
{
	printf("%-*s ", NAME_WIDTH, name);
	fflush(stdout);
	tcdrain(STDOUT_FILENO);
}

/* Each round has a seed of its own, so it is the same whatever went before it. */
static uint64_t seed_round(uint64_t number)
{
	return ((seed << 32) + number + 1) * 0x9e3779b97f4a7c15 >> 16;
}

/* An oops may have come between the path's name and this. */
static void describe_failure(const struct finding *finding)
{
	printf("FAILED: %s\n    with SEED=%lu", finding->why, seed);
	for (int i = 0; i < MAX_HOPS && chain->hops[i]; i++)
		printf(", %s %s", i ? "then" : "in", chain->hops[i]->name);
	putchar('\n');
}

static void add_outcome(struct json *json, const struct finding *finding)
{
	static const char *const outcomes[] = { "intact", "missing", "failed" };

	if (finding->outcome == FAILED)
		describe_failure(finding);
	failed |= finding->outcome == FAILED;
	json_text(json, "outcome", outcomes[finding->outcome]);
	json_text(json, "why", *finding->why ? finding->why : NULL);
}

static void try_path(struct json *json, const struct path *path)
{
	double share;
	bool copies;

	announce(path->name);
	play_round(&path, 1, measure_share, 0);
	share = chain->finding.share;
	for (size_t i = 0; i < ARRAY_SIZE(drivers) && !chain->finding.outcome; i++)
		play_round(&path, 1, drivers[i],
			   seed_round((path - paths) * ARRAY_SIZE(drivers) + i));
	if (!chain->finding.outcome)
		look_for_leaks(path);
	share = chain->finding.outcome ? NAN : share;
	copies = share < 1 && !path->copies;

	/* The share is rounded down, so that 100% is exact. */
	if (chain->finding.outcome == INTACT)
		printf("intact, %3d%% by reference%s\n", (int)(share * 100),
		       copies ? ": IT COPIES, and Linux does not" : "");
	else if (chain->finding.outcome == MISSING)
		puts(chain->finding.why);
	if (chain->finding.outcome == INTACT)
		intact[intact_count++] = path;
	json->on_new_line = true;
	json_open(json, NULL, '{');
	json_text(json, "name", path->name);
	add_outcome(json, &chain->finding);
	json_number(json, "by_reference", 6, share);
	json_bool(json, "should_not_copy", !path->copies);
	json_close(json, '}');
}

static void try_chain(unsigned long number)
{
	uint64_t own = seed_round(MAX_PATHS * ARRAY_SIZE(drivers) + number);
	unsigned short state[3] = { own >> 8, own >> 24, number };
	const struct path *hops[MAX_HOPS] = {};
	int length = 2 + nrand48(state) % (MAX_HOPS - 1);

	for (int i = 0; i < length; i += !i || !hops[i]->from_device)
		hops[i] = intact[nrand48(state) % intact_count];
	play_round(hops, length, drivers[nrand48(state) % ARRAY_SIZE(drivers)], own);
}

static void try_chains(struct json *json, unsigned long count)
{
	unsigned long number = 0;

	announce("chains");
	do
		try_chain(number);
	while (!chain->finding.outcome && ++number < count);
	json->on_new_line = true;
	json_open(json, "chains", '{');
	json_count(json, "passed", number);
	add_outcome(json, &chain->finding);
	json_close(json, '}');
	if (number == count)
		printf("intact, all %lu\n", count);
	else
		printf("    which is chain %lu\n", number + 1);
}

static FILE *create(const char *path)
{
	FILE *file = fopen(path, "w");

	if (!file)
		fail(errno, "cannot write '%s'", path);
	return file;
}

static void count_costs(FILE *file)
{
	read_symbols();
	for (size_t i = 0; i <= intact_count; i++) {
		if (i < intact_count)
			count_path(file, intact[i]);
		else
			count_small_operations(file);
		if (chain->finding.outcome)
			fail(0, "cannot count instructions: %s", chain->finding.why);
	}
}

int main(int argc, char *argv[])
{
	struct json json = {};
	struct utsname names;

	failure_status = 125;
	if (argc < 4)
		fail(0, "run this through scripts/paths");
	json.file = create(argv[1]);
	seed = strtoul(argv[2], NULL, 10);
	prepare_rounds(getenv("REAL_TIME"));
	uname(&names);
	printf("The zero-copy map of Linux %s, with SEED=%lu\n", names.release, seed);
	json_open(&json, NULL, '{');
	json_count(&json, "version", FORMAT_VERSION);
	json_text(&json, "kernel", names.release);
	json_count(&json, "seed", seed);
	json_open(&json, "paths", '[');
	for (size_t i = 0; i < path_count && !(chain && chain->finding.damaged); i++)
		try_path(&json, &paths[i]);
	json_close(&json, ']');
	if (!failed && atol(argv[3]))
		try_chains(&json, atol(argv[3]));
	json_close(&json, '}');
	if (fclose(json.file))
		fail(errno, "cannot write '%s'", argv[1]);
	fflush(stdout);
	if (argv[4] && !chain->finding.damaged)
		count_costs(create(argv[4]));
	return failed;
}
