// SPDX-License-Identifier: GPL-2.0-only
/*
 * The driver's limit on large buffers: however a pipe of up to 64 MiB is filled, it never holds
 * more bytes than an int can count.
 */
#include <sys/sendfile.h>

#include "module.h"
#include "program.h"

#define GIB		(1LL << 30)
#define LARGEST_PIPE		(64 * MIB)
#define INT_OVERFLOW		(2 * GIB)
#define SMALL		YESDEV_SMALL_BUFFER

/* Empties the pipe, and returns how many bytes it held. FIONREAD could overflow, so is not used. */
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

/* Returns the most that the pipe could hold if none of its buffers were large. */
static long long small_buffer_capacity(int fd)
{
	long long slots = must(fcntl(fd, F_GETPIPE_SZ)) / PAGE;

	return slots * SMALL;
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

/* Returns the size of the first pipe buffer that a splice of 1 MiB from @device produces. */
static int next_buffer_size(int device)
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

		make_pipe(ends, i < 2 ? 4096 * PAGE : LARGEST_PIPE);
		while (config_of(device).large_room &&
		       poll(&(struct pollfd){ ends[1], POLLOUT }, 1, 0))
			large += must(splice(device, NULL, ends[1], NULL, GIB, 0));
		fill(device, ends[1]);
		held = queued(ends[0]);
		EXPECT_LT(GIB / 2, held);
		EXPECT_LT(small_buffer_capacity(ends[0]), held);
		EXPECT_GT(INT_OVERFLOW, held);
		/* The bytes are right where the large buffers give way to small ones. */
		discard(ends[0], large - MIB);
		ASSERT_TRUE(delivers(ends[0], pattern, large - MIB, MIN(held - large, MIB) + MIB));
		EXPECT_EQ(MAX(held - large - MIB, 0), drain(ends[0]));
	}
}

TEST(caches_share_the_limit_even_when_their_files_are_closed)
{
	int ends[2];

	make_pipe(ends, LARGEST_PIPE);
	for (int i = 0; i < 8; i++) {
		int device = i == 3 ? open_device() : open_pattern(ODD);

		for (long long added = 0; added < 400 * MIB && config_of(device).large_room;)
			added += must(splice(device, NULL, ends[1], NULL, 8 * MIB, 0));
		EXPECT_EQ(i >= 2, next_buffer_size(device) <= SMALL);
		close(device);
	}
	EXPECT_GT(INT_OVERFLOW, drain(ends[0]));
}

TEST(fdinfo_counts_the_small_buffers_and_large_ones_come_back)
{
	int device = open_device(), ends[2];

	EXPECT_EQ(GIB, config_of(device).large_room);
	EXPECT_LT(SMALL, next_buffer_size(device));
	EXPECT_EQ(0, fd_number(device, "small_buffer_calls:"));
	make_pipe(ends, 4096 * PAGE);
	fill(open_device(), ends[1]);
	EXPECT_EQ(0, config_of(device).large_room);
	EXPECT_EQ(SMALL, next_buffer_size(device));
	EXPECT_EQ(1, fd_number(device, "small_buffer_calls:"));
	drain(ends[0]);
	EXPECT_LT(SMALL, next_buffer_size(device));
}

TEST(the_fullest_pipe_has_every_large_buffer_and_small_ones_in_its_other_slots)
{
	int device = open_device(), ends[2], step[2];

	make_pipe(ends, LARGEST_PIPE);
	make_pipe(step, MIB);
	while (poll(&(struct pollfd){ ends[1], POLLOUT }, 1, 0)) {
		int size = config_of(device).large_room ? MIB : SMALL;

		must(splice(device, NULL, step[1], NULL, size, 0));
		must(splice(step[0], NULL, ends[1], NULL, MIB, 0));
	}
	EXPECT_EQ(GIB + (LARGEST_PIPE / PAGE - 1024LL) * SMALL, queued(ends[0]));
}

TEST(small_buffers_and_readers_that_copy_take_no_room)
{
	char *bytes = allocate(MIB);
	int ends[2], held[2];

	for (int i = 0; i < 2; i++) {
		int device = i ? open_pattern(ODD) : open_device();
		struct program program;
		long long room_taken;
		ssize_t sent;

		make_pipe(held, 256 * PAGE);
		for (int slot = 0; slot < 128; slot++)
			must(splice(device, NULL, held[1], NULL, slot % 2 ? SMALL : 1, 0));
		must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends));
		/* sendfile() asks the driver for 16 pages at a time. Older kernels refuse it. */
		sent = sendfile(ends[1], device, NULL, 16 * PAGE > SMALL ? SMALL : MIB);
		if (!kernel_before(6, 0))
			ASSERT_LT(0, sent);
		make_pipe(ends, 0);
		program = start_yes(i ? ODD : DEFAULT, ends[1], NULL);
		for (int taken = 0; taken < 64 * MIB;)
			taken += must(read(ends[0], bytes, MIB));
		ASSERT_TRUE(settles(program.pid));
		EXPECT_EQ(GIB, config_of(device).large_room);

		/* A large buffer does take room. A custom pattern's small ones then count too. */
		must(splice(device, &(loff_t){ 0 }, held[1], NULL, 2 * SMALL, 0));
		room_taken = GIB - config_of(device).large_room;
		EXPECT_LE(i ? (128 + 1) * YESDEV_PRIVATE_CACHE_MAX : MIB, room_taken);
		drain(held[0]);
	}
}

/* The driver visits each such pattern for every large buffer, so their number is bounded. */
TEST(only_64_patterns_have_large_buffers_out)
{
	int ends[2];

	make_pipe(ends, 2 * MIB + 256 * PAGE);
	for (int i = 0; i < 64; i++)
		ASSERT_EQ(2 * SMALL, splice(open_pattern(ODD), NULL, ends[1], NULL, 2 * SMALL, 0));
	EXPECT_EQ(SMALL, next_buffer_size(open_pattern(ODD)));
	EXPECT_EQ(MIB, next_buffer_size(open_device()));
	discard(ends[0], 2 * SMALL);
	EXPECT_LT(SMALL, next_buffer_size(open_pattern(ODD)));
}

/* Reads as fast as a reader can, until the pipe holds more than small buffers could. */
static bool gets_large_buffers(int fd)
{
	for (int tries = 0; tries < 100; tries++) {
		/* Count the bytes before the slots, since the writer may enlarge the pipe. */
		long long held = queued(fd);

		if (held > small_buffer_capacity(fd))
			return true;
		discard(fd, GIB);
		usleep(1000);
	}
	return false;
}

/* Relays @from into the largest pipe. Small buffers alone could never overflow that. */
static void expect_safe_behind_a_relay(struct __test_metadata *_metadata, int from)
{
	int large[2];

	make_pipe(large, LARGEST_PIPE);
	ASSERT_TRUE(gets_large_buffers(from));
	relay_until_full(from, large[1]);
	EXPECT_GT(INT_OVERFLOW, drain(large[0]));
}

TEST(yes_fills_no_relay_too_far_and_resumes_large_buffers)
{
	const int sizes[] = { 2, 13, 65536 };

	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct pattern line = i ? line_of(sizes[i]) : DEFAULT;
		struct program program;
		int ends[2];

		make_pipe(ends, 0);
		program = start_yes(line, ends[1], NULL);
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
	expect_safe_behind_a_relay(_metadata, ends[0]);
}

/* yescheck uses buffers of its own size, which do not hold whole lines. */
TEST(yescheck_fills_no_relay_too_far)
{
	/*
	 * The command only reports its process ID, and the test relays the command's input itself.
	 * In an emulated guest, a separate relay would be too slow to be given large buffers.
	 */
	char *const argv[] = { "yescheck", "--bytes=1024G", "sh", "-c",
			       "echo $$ >&9; exec sleep 180", NULL };
	char pid[16] = {}, path[64];
	int ends[2];

	make_pipe(ends, 0);
	must(dup2(ends[1], 9));
	start(in_tree("userspace/yescheck"), argv, must(open("/dev/null", O_WRONLY)), NULL);
	close(9);
	close(ends[1]);
	ASSERT_LT(0, read(ends[0], pid, sizeof(pid) - 1));
	snprintf(path, sizeof(path), "/proc/%d/fd/0", atoi(pid));
	expect_safe_behind_a_relay(_metadata, must(open(path, O_RDONLY)));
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
