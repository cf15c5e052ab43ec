// SPDX-License-Identifier: GPL-2.0-only
/* The benchmark's arithmetic, from tables of samples. */
#include <math.h>

#include "bench/analyse/statistics.h"
#include "bench/plan/machine.h"
#include "harness.h"

#define EXPECT_NEAR(wanted, seen)	EXPECT_EQ(lround((wanted) * 1e4), lround((seen) * 1e4))

struct settings settings;
struct machine machine;

static const struct producer ours = { "yesdev-alone", SUBJECT }, fast = { "fast", PEER },
			     slow = { "slow", PEER }, limit = { "limit", LIMIT };

TEST(interval_is_the_order_statistics_of_the_binomial_table)
{
	/* For each count, the rank of the lower bound of the median at 95%. */
	static const int table[][2] = { { 1, 1 }, { 6, 1 }, { 8, 1 }, { 9, 2 }, { 12, 3 },
					{ 20, 6 }, { 100, 40 } };
	double samples[100];

	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		int count = table[i][0], rank = table[i][1];
		struct estimate seen;

		for (int j = 0; j < count; j++)
			samples[j] = count - j;
		seen = estimate(samples, count);
		EXPECT_NEAR((count + 1) / 2.0, seen.median);
		EXPECT_NEAR(rank, seen.low);
		EXPECT_NEAR(count + 1 - rank, seen.high);
		EXPECT_NEAR((count + 1.0 - 2 * rank) / (count + 1), seen.uncertainty);
	}
}

TEST(change_is_the_median_of_all_pairs)
{
	static const double old[] = { 1, 1, 1, 1, 1 }, new[] = { 2, 3, 4, 5, 6 };
	struct estimate seen = estimate_change(old, 5, new, 5);

	EXPECT_NEAR(4, seen.median);
	EXPECT_NEAR(2, seen.low);
	EXPECT_NEAR(6, seen.high);
	EXPECT_TRUE(isnan(estimate_change(old, 3, new, 3).low));
}

TEST(ratio_is_to_the_fastest_peer_round_by_round)
{
	static struct cell cells[] = {
		{ &ours, .count = 3, .rates = { 20, 300, 8 } },
		{ &slow, .count = 3, .rates = { 1, 10, 1 } },
		{ &fast, .count = 3, .rates = { 10, 100, 2 } },
		{ &slow, .count = 3, .rates = { 2, 20, 1 } },
		{ &limit, .count = 3, .rates = { 40, 600, 16 } },
		{}
	};
	struct row row = { .cells = cells };

	/* The ratio of the medians would be 2. */
	EXPECT_NEAR(3, ratio_to_peers(&row, cells).median);
	EXPECT_NEAR(2, ratio_to_peers(&row, cells).low);
	EXPECT_NEAR(4, ratio_to_peers(&row, cells).high);
	EXPECT_NEAR(0.5, share_of_limit(&row, cells).median);
	EXPECT_EQ(NULL, find_noise(&row));
	cells[2].failed = true;
	EXPECT_NEAR(10, ratio_to_peers(&row, cells).median);
	cells[4].rates[0] = 10;
	cells[4].rates[1] = 150;
	EXPECT_NE(NULL, find_noise(&row));
}

TEST(rounds_go_on_until_the_ratio_is_certain)
{
	static struct cell cells[] = {
		{ &ours, .count = 6, .rates = { 9, 10, 10, 10, 10, 11 } },
		{ &fast, .count = 6, .rates = { 5, 5, 5, 5, 5, 5 } },
		{ &slow, .count = 6, .rates = { 1, 1, 1, 1, 1, 1 } },
		{}
	};
	struct row row = { .cells = cells };

	settings.precision = 0.11;
	EXPECT_FALSE(needs_more_rounds(&row, cells));
	settings.precision = 0.09;
	EXPECT_TRUE(needs_more_rounds(&row, cells));
	EXPECT_TRUE(needs_more_rounds(&row, cells + 1));
	EXPECT_FALSE(needs_more_rounds(&row, cells + 2));
}

TEST(summary_is_the_geometric_mean_of_one_family)
{
	static struct cell cells[][3] = {
		{ { &ours, .count = 1, .rates = { 8 } }, { &fast, .count = 1, .rates = { 1 } } },
		{ { &ours, .count = 1, .rates = { 2 } }, { &fast, .count = 1, .rates = { 1 } } },
	};
	const struct row rows[] = {
		{ "a", .cpus = 1, .family = COPYING, .cells = cells[0] },
		{ "b", .cpus = 1, .family = COPYING, .cells = cells[1] },
		{ "c", .cpus = 2, .family = COPYING, .cells = cells[0] },
		{ "d", .cpus = 1, .family = SPLICING, .cells = cells[0] },
		{}
	};
	struct summary seen = summarise(rows, COPYING, 1, ours.name);

	EXPECT_EQ(2, seen.rows);
	EXPECT_NEAR(4, seen.ratio);
	EXPECT_STREQ("b", seen.worst_row);
}

TEST_HARNESS_MAIN
