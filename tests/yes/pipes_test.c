// SPDX-License-Identifier: GPL-2.0-only
/* Tests yes with a pipe as its output: buffer and pipe sizes, and its fallbacks. */
#include <poll.h>
#include <sys/mount.h>
#include <sys/resource.h>

#include "modes.h"

/* An offset past the initial plain writes, and a multiple of the line sizes 2 and 13. */
#define PAST_PLAIN_WRITES	(13 * 16 * KIB)

static int pipe_size(int fd)
{
	return must(fcntl(fd, F_GETPIPE_SZ));
}

TEST_F(yes, lines_of_any_size_go_by_reference)
{
	const int sizes[] = { 1, 2, 3, 2049, 4096, 4097, 32768, 32769, 65536, 65537, 131072 };

	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct pattern line = line_of(sizes[i]);
		struct program program;

		make_pipe(self->pipe, 0);
		program = start_yes(line, self->pipe[1], NULL);
		ASSERT_TRUE(delivers(self->pipe[0], line, 0, MIB));
		discard(self->pipe[0], 200 * MIB);
		ASSERT_TRUE(delivers(self->pipe[0], line, 201 * MIB, 2 * MIB));
		/* Each load of a batch copies up to 512 KiB, and each change of speed needs one. */
		EXPECT_GT(4 * MIB, process_number(program.pid, "io", "wchar:"));
		EXPECT_GT(4 * MIB, process_number(program.pid, "status", "VmHWM:") * KIB);
		close(self->pipe[0]);
		finish(program);
	}
}

TEST_F(yes, buffers_are_larger_than_pages_and_largest_with_the_device)
{
	for (int i = 0; i < 2; i++) {
		struct program program;
		int buffer_size;

		make_pipe(self->pipe, 16 * PAGE);
		program = start_yes(i ? ODD : DEFAULT, self->pipe[1], NULL);
		discard(self->pipe[0], 64 * MIB);
		ASSERT_TRUE(settles(program.pid));
		buffer_size = queued(self->pipe[0]) / (pipe_size(self->pipe[0]) / PAGE);
		if (PAGE < 32 * KIB)
			EXPECT_LT(PAGE, buffer_size);
		EXPECT_EQ(variant->has_device, buffer_size > MAX(PAGE, 32 * KIB));
	}
}

TEST_F(yes, buffers_of_short_lines_are_multiples_of_a_cpu_cache_line)
{
	const int sizes[] = { 1, 2, 3, 13, 63, 64 };

	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		/* With one slot, the pipe holds each buffer alone. */
		make_pipe(self->pipe, PAGE);
		start_yes(line_of(sizes[i]), self->pipe[1], NULL);
		discard(self->pipe[0], PAST_PLAIN_WRITES);
		for (int buffer = 0; buffer < 4; buffer++) {
			must(poll(&(struct pollfd){ self->pipe[0], POLLIN }, 1, -1));
			EXPECT_EQ(0, queued(self->pipe[0]) % 64);
			discard(self->pipe[0], queued(self->pipe[0]));
		}
	}
}

TEST_F(yes, only_a_fast_reader_gets_a_larger_pipe)
{
	int before = pipe_size(self->pipe[0]);
	struct program program = start_yes(ODD, self->pipe[1], NULL);

	discard(self->pipe[0], PAST_PLAIN_WRITES);
	ASSERT_TRUE(settles(program.pid));
	EXPECT_EQ(before, pipe_size(self->pipe[0]));
	discard(self->pipe[0], 512 * MIB);
	EXPECT_LT(before, pipe_size(self->pipe[0]));
}

/* Takes 16 MB/s or less, in bursts of @burst bytes, for about half a second. */
static void read_slowly(int fd, size_t burst)
{
	for (size_t taken = 0; taken < 8 * MIB; taken += burst) {
		discard(fd, burst);
		usleep(burst / 16);
	}
}

/* Kills the program once it has filled the output, and returns how much it left there. */
static size_t left_after_kill(struct program program, const int ends[2])
{
	static char bytes[64 * KIB];
	size_t total = 0, got;

	must(settles(program.pid) ? 0 : -1);
	must(kill(program.pid, SIGKILL));
	finish(program);
	close(ends[1]);
	do {
		got = must(read(ends[0], bytes, sizeof(bytes)));
		total += got;
	} while (got);
	return total;
}

TEST_F(yes, slow_reader_finds_1_mib_at_most_after_a_kill)
{
	static const struct {
		int pipe_size, burst;
	} cases[] = { { 0, 64 * KIB }, { 0, 2 * MIB }, { MIB, 2 * MIB } };

	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		struct program program;

		make_pipe(self->pipe, cases[i].pipe_size);
		program = start_yes(DEFAULT, self->pipe[1], NULL);
		read_slowly(self->pipe[0], cases[i].burst);
		EXPECT_GE(MIB, left_after_kill(program, self->pipe));
	}
}

TEST(unix_socket_holds_1_mib_at_most_after_a_kill)
{
	struct program program;
	int ends[2];

	must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
	program = start_yes(DEFAULT, ends[1], NULL);
	ASSERT_TRUE(delivers(ends[0], DEFAULT, 0, 4 * MIB));
	EXPECT_GE(MIB, left_after_kill(program, ends));
}

/* Reads quickly until yes refills the pipe with large buffers, and returns how much it holds. */
static int queued_in_large_buffers(struct program program, int fd)
{
	int small_buffer_capacity = pipe_size(fd) / PAGE * YESDEV_SMALL_BUFFER;

	for (int tries = 0; tries < 20; tries++) {
		discard(fd, 4096ULL * MIB);
		must(settles(program.pid) ? 0 : -1);
		if (queued(fd) > small_buffer_capacity)
			return queued(fd);
	}
	return 0;
}

TEST_F(with_device, pipe_holds_256_mib_at_most)
{
	/* With a full-sized large buffer in each slot, this pipe would hold 512 MiB. */
	const int size = 512 * PAGE;

	if (fcntl(self->pipe[0], F_SETPIPE_SZ, size) < 0 && errno == EPERM)
		SKIP(return, "a pipe of 512 slots needs CAP_SYS_RESOURCE");

	/* The reader enlarges the pipe at the start, and then in mid-stream. */
	for (uint64_t taken = 0; taken <= 512 * MIB; taken += 512 * MIB) {
		struct program program;
		int held;

		make_pipe(self->pipe, taken ? 0 : size);
		program = start_yes(DEFAULT, self->pipe[1], NULL);
		discard(self->pipe[0], taken);
		must(fcntl(self->pipe[0], F_SETPIPE_SZ, size));
		held = queued_in_large_buffers(program, self->pipe[0]);
		EXPECT_LT(0, held);
		EXPECT_GE(256 * MIB, held);
		EXPECT_TRUE(delivers(self->pipe[0], DEFAULT, 0, MIB));
		/* Give the large buffers back to the driver, for the next round. */
		close(self->pipe[0]);
		close(self->pipe[1]);
		finish(program);
	}
}

TEST_F(yes, pipe_is_never_shrunk)
{
	const int size = MIB;

	/* The reader enlarges the pipe at the start, and then in mid-stream. */
	for (uint64_t taken = 0; taken <= 512 * MIB; taken += 512 * MIB) {
		struct program program;

		make_pipe(self->pipe, taken ? 0 : size);
		program = start_yes(DEFAULT, self->pipe[1], NULL);
		discard(self->pipe[0], PAST_PLAIN_WRITES);
		if (taken) {
			discard(self->pipe[0], taken);
			must(fcntl(self->pipe[0], F_SETPIPE_SZ, size));
		}
		/* Read enough for yes to resize the pipe. Its preferred size may be smaller. */
		discard(self->pipe[0], variant->has_device ? 2048ULL * MIB : 64 * MIB);
		ASSERT_TRUE(settles(program.pid));
		EXPECT_EQ(size, pipe_size(self->pipe[0]));
		EXPECT_TRUE(delivers(self->pipe[0], DEFAULT, 0, MIB));
	}
}

TEST_F(yes, reader_that_copies_finds_64_mib_at_most)
{
	char *bytes = allocate(MIB);

	make_pipe(self->pipe, MIB);
	start_yes(DEFAULT, self->pipe[1], NULL);
	for (int taken = 0; taken < 256 * MIB;) {
		taken += must(read(self->pipe[0], bytes, MIB));
		ASSERT_GE(64 * MIB, queued(self->pipe[0]));
	}
}

TEST_F(with_device, reader_that_falls_behind_gets_small_buffers_and_every_byte)
{
	for (int slots = 16; slots <= 64; slots *= 4) {
		struct program program;

		make_pipe(self->pipe, slots * PAGE);
		program = start_yes(DEFAULT, self->pipe[1], NULL);
		discard(self->pipe[0], 512 * MIB);
		/* Without this pause, the reader below would look faster than an emulated copy. */
		sleep(2);
		/* Read slowly: about an eighth of what the pipe holds at a time. */
		for (int i = 0; i < 40; i++) {
			discard(self->pipe[0], queued(self->pipe[0]) / 16 * 2 + 1);
			ASSERT_TRUE(delivers(self->pipe[0], DEFAULT, 1, 99));
			usleep(10000);
		}
		ASSERT_TRUE(settles(program.pid));
		EXPECT_GE(32 * MIB, queued(self->pipe[0]));
	}
}

TEST_F(yes, reads_of_up_to_8_kib_are_never_short)
{
	/* With a pause after it, the first read is sure to find the first write alone. */
	char *const argv[] = { "strace", "-o", "/dev/null", "-e",
			       "inject=" OUTPUT_CALLS ":delay_exit=100ms:when=1",
			       in_tree("userspace/yes"), NULL };
	static char block[8 * KIB];

	for (int size = 512; size <= 8 * KIB; size *= 2) {
		struct program program;

		make_pipe(self->pipe, 0);
		program = start("/usr/bin/strace", argv, self->pipe[1], NULL);
		for (int i = 0; i < 1500; i++)
			ASSERT_EQ(size, read(self->pipe[0], block, size));
		close(self->pipe[0]);
		finish(program);
	}
}

TEST_F(yes, queued_bytes_survive_a_kill)
{
	struct program program = start_yes(ODD, self->pipe[1], NULL);

	ASSERT_TRUE(delivers(self->pipe[0], ODD, 0, PAST_PLAIN_WRITES));
	ASSERT_TRUE(settles(program.pid));
	kill(program.pid, SIGKILL);
	EXPECT_EQ(128 + SIGKILL, finish(program).status);
	memset(allocate(8 * MIB), 'x', 8 * MIB);
	ASSERT_LT(8 * PAGE, queued(self->pipe[0]));
	EXPECT_TRUE(delivers(self->pipe[0], ODD, 0, queued(self->pipe[0])));
}

TEST_F(yes, two_writers_share_a_pipe)
{
	/* The writers interleave whole buffers, and each buffer holds whole lines of this size. */
	struct pattern line = line_of(16);
	struct program first = start_yes(line, self->pipe[1], NULL);
	struct program second = start_yes(line, self->pipe[1], NULL);

	discard(self->pipe[0], 512 * MIB);
	EXPECT_TRUE(delivers(self->pipe[0], line, 512 * MIB, 8 * MIB));
	close(self->pipe[0]);
	EXPECT_EQ(128 + SIGPIPE, finish(first).status);
	EXPECT_EQ(128 + SIGPIPE, finish(second).status);
}

static int spare_descriptors;

static void limit_descriptors(void)
{
	int limit = 3 + spare_descriptors;

	for (int fd = 3; fd < limit; fd++)
		fcntl(fd, F_SETFD, FD_CLOEXEC);
	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit, limit }));
}

TEST_F(yes, works_with_few_descriptors)
{
	/* A dynamic loader needs one, which leaves none for a pipe. */
	for (int i = 0; i < 10; i++) {
		struct pattern line = line_of(i % 2 ? 13 : 70001);

		spare_descriptors = 1 + i / 2;
		make_pipe(self->pipe, 0);
		start_yes(line, self->pipe[1], limit_descriptors);
		EXPECT_TRUE(delivers(self->pipe[0], line, 0, 2 * MIB));
	}
}

static void limit_stack(void)
{
	must(setrlimit(RLIMIT_STACK, &(struct rlimit){ 8 * PAGE, 8 * PAGE }));
}

TEST_F(yes, works_with_a_small_stack)
{
	start_yes(ODD, self->pipe[1], limit_stack);
	close(self->pipe[1]);
	EXPECT_TRUE(delivers(self->pipe[0], ODD, 0, 2 * MIB));
}

/* Puts a large buffer in the FIFO, as the device would give, but with the wrong line. */
static void fill_fifo(const char *path)
{
	int fifo = must(open(path, O_RDWR | O_CLOEXEC));

	must(splice(open_pattern(PATTERN("n\n")), NULL, fifo, NULL, MIB, 0));
}

TEST_F(with_device, other_file_at_the_device_path_is_ignored)
{
	char path[] = "/tmp/yesdev-impostor-XXXXXX";
	int file = must(mkstemp(path)), ends[2];

	/* A file, a FIFO that no one writes, and one with bytes in it. */
	for (int i = 0; i < 3; i++) {
		struct program program;

		if (i == 0)
			must(write(file, "n\nn\n", 4));
		else
			must(mkfifo(path, 0600));
		if (i == 2)
			fill_fifo(path);
		hide_device(path);
		make_pipe(ends, 0);
		program = start_yes(DEFAULT, ends[1], NULL);
		EXPECT_TRUE(delivers(ends[0], DEFAULT, 0, MIB));
		close(ends[0]);
		EXPECT_STREQ("", finish(program).errors);
		must(umount("/dev/yes"));
		must(unlink(path));
	}
}

TEST_HARNESS_MAIN
