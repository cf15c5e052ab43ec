// SPDX-License-Identifier: GPL-2.0-only
/* No pipe, however large and however it is filled, holds more bytes than an int can count. */
#include <sys/sendfile.h>

#include "module.h"
#include "program.h"

#define GIB		(1LL << 30)
#define LARGEST		(64 * MIB)
#define SAFE		(2 * GIB)
#define SMALL		YESDEV_SMALL_BUFFER

/* FIONREAD is what would overflow, so the bytes are counted as they are taken. */
static long long drain(int fd)
{
	int null = must(open("/dev/null", O_WRONLY));
	long long total = 0;
	ssize_t got;

	while ((got = splice(fd, NULL, null, NULL, GIB, SPLICE_F_NONBLOCK)) > 0)
		total += got;
	close(null);
	return total;
}

static void fill(int device, int fd)
{
	while (splice(device, NULL, fd, NULL, GIB, SPLICE_F_NONBLOCK) > 0)
		;
}

static void relay_until_full(int from, int to)
{
	while (poll(&(struct pollfd){ to, POLLOUT }, 1, 0))
		must(splice(from, NULL, to, NULL, GIB, 0));
}

static int first_buffer(int device)
{
	int ends[2], one[2], size;

	make_pipe(ends, MIB);
	make_pipe(one, PAGE);
	must(splice(device, NULL, ends[1], NULL, MIB, 0));
	size = must(tee(ends[0], one[1], MIB, 0));
	for (int i = 0; i < 2; i++) {
		close(ends[i]);
		close(one[i]);
	}
	return size;
}

TEST(device_fills_no_pipe_too_far)
{
	for (int i = 0; i < 4; i++) {
		struct pattern pattern = i % 2 ? ODD : DEFAULT;
		int device = i % 2 ? open_pattern(ODD) : open_device(), ends[2];
		long long large = 0, held;

		make_pipe(ends, i < 2 ? 4096 * PAGE : LARGEST);
		while (config_of(device).large_room &&
		       poll(&(struct pollfd){ ends[1], POLLOUT }, 1, 0))
			large += must(splice(device, NULL, ends[1], NULL, GIB, 0));
		fill(device, ends[1]);
		held = queued(ends[0]);
		EXPECT_LT(GIB / 2, held);
		EXPECT_GT(SAFE, held);
		/* The bytes are right where the large buffers give way to small ones. */
		discard(ends[0], large - MIB);
		ASSERT_TRUE(delivers(ends[0], pattern, large - MIB, MIN(held - large, MIB) + MIB));
		EXPECT_EQ(MAX(held - large - MIB, 0), drain(ends[0]));
	}
}

TEST(caches_share_the_limit_even_when_their_files_are_closed)
{
	int ends[2];

	make_pipe(ends, LARGEST);
	for (int i = 0; i < 8; i++) {
		int device = i == 3 ? open_device() : open_pattern(ODD);

		for (long long added = 0; added < 400 * MIB && config_of(device).large_room;)
			added += must(splice(device, NULL, ends[1], NULL, 8 * MIB, 0));
		EXPECT_EQ(i >= 2, first_buffer(device) <= SMALL);
		close(device);
	}
	EXPECT_GT(SAFE, drain(ends[0]));
}

TEST(fdinfo_counts_the_small_buffers_and_large_ones_come_back)
{
	int device = open_device(), ends[2];

	EXPECT_EQ(GIB, config_of(device).large_room);
	EXPECT_LT(SMALL, first_buffer(device));
	EXPECT_EQ(0, fd_number(device, "small_buffer_calls:"));
	make_pipe(ends, 4096 * PAGE);
	fill(open_device(), ends[1]);
	EXPECT_EQ(0, config_of(device).large_room);
	EXPECT_EQ(SMALL, first_buffer(device));
	EXPECT_EQ(1, fd_number(device, "small_buffer_calls:"));
	drain(ends[0]);
	EXPECT_LT(SMALL, first_buffer(device));
}

TEST(the_fullest_pipe_has_every_large_buffer_and_small_ones_in_its_other_slots)
{
	int device = open_device(), ends[2], step[2];

	make_pipe(ends, LARGEST);
	make_pipe(step, MIB);
	while (poll(&(struct pollfd){ ends[1], POLLOUT }, 1, 0)) {
		int size = config_of(device).large_room ? MIB : SMALL;

		must(splice(device, NULL, step[1], NULL, size, 0));
		must(splice(step[0], NULL, ends[1], NULL, MIB, 0));
	}
	EXPECT_EQ(GIB + (LARGEST / PAGE - 1024LL) * SMALL, queued(ends[0]));
}

TEST(small_buffers_and_readers_that_copy_take_no_room)
{
	char *bytes = allocate(MIB);
	int ends[2];

	for (int i = 0; i < 2; i++) {
		int device = i ? open_pattern(ODD) : open_device();
		struct program program;

		make_pipe(ends, 256 * PAGE);
		for (int slot = 0; slot < 128; slot++)
			must(splice(device, NULL, ends[1], NULL, slot % 2 ? SMALL : 1, 0));
		must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends));
		/* It asks the driver for 16 pages at a time. */
		sendfile(ends[1], device, NULL, 16 * PAGE > SMALL ? SMALL : MIB);
		make_pipe(ends, 0);
		program = start_yes(i ? ODD : DEFAULT, ends[1], NULL);
		for (int taken = 0; taken < 64 * MIB;)
			taken += must(read(ends[0], bytes, MIB));
		ASSERT_TRUE(settles(program.pid));
		EXPECT_EQ(GIB, config_of(device).large_room);
	}
}

/* A splice looks at each of them. */
TEST(only_64_patterns_have_large_buffers_out)
{
	int ends[2];

	make_pipe(ends, 2 * MIB + 256 * PAGE);
	for (int i = 0; i < 64; i++)
		ASSERT_EQ(2 * SMALL, splice(open_pattern(ODD), NULL, ends[1], NULL, 2 * SMALL, 0));
	EXPECT_EQ(SMALL, first_buffer(open_pattern(ODD)));
	EXPECT_EQ(MIB, first_buffer(open_device()));
	discard(ends[0], 2 * SMALL);
	EXPECT_LT(SMALL, first_buffer(open_pattern(ODD)));
}

static void expect_safe_behind_a_relay(struct __test_metadata *_metadata, int from)
{
	int large[2];

	make_pipe(large, LARGEST);
	relay_until_full(from, large[1]);
	EXPECT_GT(SAFE, drain(large[0]));
}

/* Reads as fast as a reader can, until the pipe holds more than small buffers could. */
static bool gets_large_buffers(int fd)
{
	for (int tries = 0; tries < 100; tries++) {
		long long slots = must(fcntl(fd, F_GETPIPE_SZ)) / PAGE;

		if (queued(fd) > slots * SMALL)
			return true;
		discard(fd, GIB);
		usleep(1000);
	}
	return false;
}

TEST(yes_fills_no_relay_too_far_and_takes_large_buffers_up_again)
{
	const int sizes[] = { 2, 13, 65536 };

	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct pattern line = i ? line_of(sizes[i]) : DEFAULT;
		struct program program;
		int ends[2];

		make_pipe(ends, 0);
		program = start_yes(line, ends[1], NULL);
		ASSERT_TRUE(gets_large_buffers(ends[0]));
		expect_safe_behind_a_relay(_metadata, ends[0]);
		EXPECT_TRUE(gets_large_buffers(ends[0]));
		close(ends[0]);
		finish(program);
	}
}

TEST(several_writers_fill_no_relay_too_far)
{
	int ends[2];

	make_pipe(ends, 0);
	for (int i = 0; i < 10; i++)
		start_yes(i % 3 ? DEFAULT : line_of(16), ends[1], NULL);
	ASSERT_TRUE(gets_large_buffers(ends[0]));
	expect_safe_behind_a_relay(_metadata, ends[0]);
}

/* It sends pieces of its own, which are not whole lines. */
TEST(yescheck_fills_no_relay_too_far)
{
	char *const argv[] = { "yescheck", "--bytes=8G", "sh", "-c", "exec pv -q >&9", NULL };
	int ends[2];

	make_pipe(ends, 0);
	must(dup2(ends[1], 9));
	start(in_tree("userspace/yescheck"), argv, must(open("/dev/null", O_WRONLY)), NULL);
	expect_safe_behind_a_relay(_metadata, ends[0]);
}

/* The new module cannot count the old one's buffers. */
TEST_F(module, that_is_loaded_again_still_limits_yes)
{
	struct program program;
	int ends[2];

	make_pipe(ends, 0);
	program = start_yes(DEFAULT, ends[1], NULL);
	ASSERT_TRUE(gets_large_buffers(ends[0]));
	ASSERT_TRUE(settles(program.pid));
	reload_module();
	expect_safe_behind_a_relay(_metadata, ends[0]);
}

TEST_HARNESS_MAIN
