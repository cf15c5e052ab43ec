// SPDX-License-Identifier: GPL-2.0-only
/* How long the engine naps. The calls that pass time are ours here, so nothing sleeps. */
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

TEST(nap_is_a_part_of_the_time_that_the_pipe_takes_to_drain)
{
	/* The microseconds that the reader took for half a pipeful, and that a yield takes. */
	static const struct {
		int took, yield, nap;
	} table[] = {
		{ 1000, 0, 800 }, { 1000, 300, 500 }, { 1000, 790, 0 }, { 10, 0, 0 },
		{ 1000000, 0, 4000 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		struct nap last = {};

		clock_us = 5000000;
		yield_us = 0;
		slept_us = 0;
		nap(&last, 1000, 2000);
		EXPECT_EQ(0, slept_us);
		clock_us += table[i].took;
		yield_us = table[i].yield;
		nap(&last, 2000, 2000);
		EXPECT_EQ(table[i].nap, slept_us / 10 * 10);
	}
}

TEST_HARNESS_MAIN
