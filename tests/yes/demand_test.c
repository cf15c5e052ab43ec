// SPDX-License-Identifier: GPL-2.0-only
/* Unit tests of how the engine sizes its queue. The clock is simulated, so nothing sleeps. */
#include "harness.h"
#include "stream/demand.c"

#define COPY_SPEED	10e9
#define PAGE_SIZE_4K	4096

struct reader {
	struct demand demand;
	double time;
	uint64_t position;
	unsigned int changes;	/* of the level */
};

static struct reader new_reader(void)
{
	struct reader reader = { .demand = new_demand(100, 0), .time = 100 };

	reader.demand.copy_speed = COPY_SPEED;
	return reader;
}

/* Reads at @speed for @seconds, in bursts that are @interval apart. Returns the highest level. */
static enum queue_level simulate_reading(struct reader *reader, double speed, double seconds,
					 double interval)
{
	enum queue_level highest = QUEUE_NOMINAL;

	for (double end = reader->time + seconds; reader->time < end;) {
		reader->time += interval;
		for (int call = 0; call < 8; call++) {
			enum queue_level before = reader->demand.level;

			reader->position += speed * interval / 8;
			update_demand(&reader->demand, reader->time, reader->position);
			if (reader->demand.level != before)
				reader->changes++;
			highest = MAX(highest, reader->demand.level);
		}
	}
	return highest;
}

TEST(each_speed_gets_its_level)
{
	static const struct {
		double speed;
		enum queue_level level;
	} table[] = {
		{ 1e3, QUEUE_NOMINAL }, { 16e6, QUEUE_NOMINAL }, { 100e6, QUEUE_SHALLOW },
		{ 1e9, QUEUE_DEEP }, { 2.5 * COPY_SPEED, QUEUE_DEEP },
		{ 4 * COPY_SPEED, QUEUE_LARGE_BUFFERS },
	};

	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		struct reader reader = new_reader();

		EXPECT_EQ(table[i].level, simulate_reading(&reader, table[i].speed, 1, 0.001));
		EXPECT_EQ(table[i].level, reader.demand.level);
	}
}

TEST(level_never_flips_at_a_steady_speed)
{
	for (double speed = 1e6; speed < 1e12; speed *= 1.1) {
		struct reader reader = new_reader();

		simulate_reading(&reader, speed, 1, 0.001);
		EXPECT_EQ(reader.demand.level, reader.changes);
	}
}

/* "pv -L 16M" reads a tenth of a second's worth at once. */
TEST(slow_reader_in_bursts_finds_1_mib_at_most)
{
	struct reader reader = new_reader();
	enum queue_level level = simulate_reading(&reader, 16e6, 5, 0.25);

	for (size_t slots = 1; slots <= 256; slots *= 2)
		EXPECT_GE(MIB, slots * buffer_size_for(level, slots, PAGE_SIZE_4K));
}

TEST(reader_that_slows_down_loses_its_deep_queue)
{
	struct reader reader = new_reader();

	ASSERT_EQ(QUEUE_LARGE_BUFFERS, simulate_reading(&reader, 1e12, 1, 0.001));
	simulate_reading(&reader, 16e6, 0.3, 0.001);
	EXPECT_GE(MIB, 256 * buffer_size_for(reader.demand.level, 256, PAGE_SIZE_4K));
}

TEST(time_spent_on_set_up_does_not_lower_the_level)
{
	struct reader reader = new_reader();

	ASSERT_EQ(QUEUE_DEEP, simulate_reading(&reader, 1e9, 1, 0.001));
	reader.time += 1;
	discount_time(&reader.demand, 1);
	update_demand(&reader.demand, reader.time, reader.position);
	EXPECT_EQ(QUEUE_DEEP, reader.demand.level);
}

TEST(large_buffers_need_a_known_copy_speed)
{
	struct reader reader = { .demand = new_demand(0, 0) };

	EXPECT_EQ(QUEUE_DEEP, simulate_reading(&reader, 1e13, 1, 0.001));
}

TEST(buffers_shrink_as_the_pipe_grows)
{
	EXPECT_EQ(64 << 10, buffer_size_for(QUEUE_DEEP, 256, PAGE_SIZE_4K));
	EXPECT_EQ(16 << 10, buffer_size_for(QUEUE_DEEP, 4096, PAGE_SIZE_4K));
	EXPECT_EQ(MIB, buffer_size_for(QUEUE_LARGE_BUFFERS, 256, PAGE_SIZE_4K));
	EXPECT_EQ(64 << 10, buffer_size_for(QUEUE_LARGE_BUFFERS, 4096, PAGE_SIZE_4K));
	EXPECT_EQ(PAGE_SIZE_4K, buffer_size_for(QUEUE_DEEP, 1 << 20, PAGE_SIZE_4K));
}

TEST_HARNESS_MAIN
