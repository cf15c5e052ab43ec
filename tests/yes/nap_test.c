// SPDX-License-Identifier: GPL-2.0-only
/*
 * Unit tests of how long the engine sleeps when its pipe is full. The Makefile redirects the
 * engine's clock, yield and sleep calls to the fakes below, so nothing really sleeps.
 */
#include <time.h>

#include "harness.h"
#include "stream/nap.h"

static long long clock_us, yield_us, slept_us;

int fake_clock_gettime(clockid_t clock, struct timespec *time)
{
	*time = (struct timespec){ clock_us / 1000000, clock_us % 1000000 * 1000 };
	return 0;
}

int fake_sched_yield(void)
{
	clock_us += yield_us;
	return 0;
}

int fake_usleep(useconds_t us)
{
	slept_us = us + 1;
	return 0;
}

/*
 * Simulates a reader that empties half the pipe in @took microseconds. Returns how long the engine
 * then sleeps, rounded down to 10 microseconds.
 */
static long long nap_after(struct nap *last, int took)
{
	clock_us = (long long)(last->time * 1e6 + 0.5) + took;
	slept_us = 0;
	nap(last, last->position + 1000, 2000);
	return slept_us / 10 * 10;
}

TEST(nap_is_a_part_of_the_time_that_the_pipe_takes_to_drain)
{
	/* In microseconds: the time to read half the pipe, that of a yield, and the sleep. */
	static const struct {
		int took, yield, nap;
	} table[] = {
		{ 1000, 0, 800 }, { 1000, 300, 500 }, { 1000, 790, 0 }, { 10, 0, 0 },
		{ 1000000, 0, 4000 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		struct nap last = {};

		yield_us = table[i].yield;
		EXPECT_EQ(0, nap_after(&last, 5000000));
		for (int settling = 0; settling < 10; settling++)
			nap_after(&last, table[i].took);
		EXPECT_EQ(table[i].nap, nap_after(&last, table[i].took));
	}
}

TEST(one_slow_read_only_doubles_the_nap)
{
	struct nap last = {};

	yield_us = 0;
	for (int settling = 0; settling < 10; settling++)
		nap_after(&last, 250);
	EXPECT_EQ(400, nap_after(&last, 1000000));
	EXPECT_EQ(200, nap_after(&last, 250));
}

TEST_HARNESS_MAIN
