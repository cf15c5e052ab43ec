// SPDX-License-Identifier: GPL-2.0-only
/* Tests yes under system-wide limits: the user's pipe quota, sysctls, and an unloaded module. */
#include "module.h"
#include "yes/modes.h"

TEST_F(yes, is_right_with_the_pipe_quota_spent)
{
	const int sizes[] = { 2, 13, 4097, 8193, 70001 };
	int ends[2];

	become_nobody();
	do {
		make_pipe(ends, 0);
		fcntl(ends[1], F_SETPIPE_SZ, MIB);
		close(ends[1]);
	} while (must(fcntl(ends[0], F_GETPIPE_SZ)) > 2 * PAGE);

	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		make_pipe(ends, 0);
		start_yes(line_of(sizes[i]), ends[1], NULL);
		EXPECT_TRUE(delivers(ends[0], line_of(sizes[i]), 0, MIB));
	}
}

/* Returns the rest of the user's quota, in units of 256 slots. No pipe may exceed 1 MiB. */
static int large_pipes_left(void)
{
	for (int slots = 0;; slots += MIB / PAGE) {
		int ends[2];

		make_pipe(ends, 0);
		if (fcntl(ends[0], F_SETPIPE_SZ, MIB) < 0)
			return slots / 256;
	}
}

/* Reads quickly until yes has enlarged the pipe, and returns the pipe's size. */
static int size_once_enlarged(int fd)
{
	for (int tries = 0; tries < 100 && must(fcntl(fd, F_GETPIPE_SZ)) == 16 * PAGE; tries++)
		discard(fd, 8 * MIB);
	return must(fcntl(fd, F_GETPIPE_SZ));
}

/*
 * GNU yes 9.11 uses 128 of the user's 16384 pipe slots for a pipeline, so 128 pipelines fit in the
 * quota. Ours must do as well, even with these lines, which need the most slots.
 */
TEST_F_TIMEOUT(yes, quota_lasts_for_128_pipelines_of_any_line, 900)
{
	struct pattern line = variant->has_device ? ODD : line_of(70001);
	int ends[2];

	become_nobody();
	/* On a busy host, two emulated CPUs wake each other so slowly that no reader looks fast. */
	stay_on_one_cpu();
	for (int i = 0; i < 130; i++) {
		make_pipe(ends, 0);
		start_yes(line, ends[1], NULL);
		ASSERT_LT(16 * PAGE, size_once_enlarged(ends[0]));
		discard(ends[0], (variant->has_device ? 32 : 8) * MIB);
		/* Only the first eight pipelines get large pipes. */
		ASSERT_EQ(i < 8, fcntl(ends[0], F_GETPIPE_SZ) > 32 * PAGE);
	}
	EXPECT_LE(1, large_pipes_left());
}

TEST_F_TIMEOUT(with_device, quota_lasts_for_128_pipelines_of_unix_sockets, 900)
{
	become_nobody();
	for (int i = 0; i < 130; i++) {
		int ends[2];

		must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
		start_yes(DEFAULT, ends[1], NULL);
		ASSERT_TRUE(delivers(ends[0], DEFAULT, 0, PAGE));
	}
	EXPECT_LE(8, large_pipes_left());
}

/* Each line would take over 128 slots of one page, both in the batch and in the staging pipe. */
TEST_F_TIMEOUT(with_device, quota_lasts_for_slow_readers_of_huge_lines, 900)
{
	char *word = strndup(line_of(120000).bytes, 120000 - 1);
	char *const argv[] = { "yes", word, word, word, word, word, NULL };

	become_nobody();
	for (int i = 0; i < 40; i++) {
		int ends[2];

		make_pipe(ends, 0);
		start(in_tree("userspace/yes"), argv, ends[1], NULL);
		ASSERT_TRUE(delivers(ends[0], line_of(120000), 0, PAGE));
	}
	EXPECT_LE(8, large_pipes_left());
}

TEST(the_ninth_pipeline_grows_once_the_others_have_ended)
{
	struct program programs[9];
	int ends[9][2];

	become_nobody();
	stay_on_one_cpu();
	for (int i = 0; i < 9; i++) {
		make_pipe(ends[i], 0);
		programs[i] = start_yes(DEFAULT, ends[i][1], NULL);
		ASSERT_LT(16 * PAGE, size_once_enlarged(ends[i][0]));
	}
	EXPECT_EQ(32 * PAGE, fcntl(ends[8][0], F_GETPIPE_SZ));
	close(ends[0][0]);
	finish(programs[0]);
	discard(ends[8][0], 1100 * MIB);
	EXPECT_LT(32 * PAGE, fcntl(ends[8][0], F_GETPIPE_SZ));
}

/*
 * A pipeline claims large pipes by locking one byte of /proc/version. Here root first locks each
 * byte that another user's pipelines would lock, and then the whole file.
 */
TEST(locks_of_another_user_keep_no_pipe_small)
{
	int file = must(open("/proc/version", O_RDONLY | O_CLOEXEC));

	for (int whole = 0; whole < 2; whole++) {
		int ends[2];

		for (int i = 0; i < 8; i++) {
			struct flock lock = { .l_type = F_RDLCK };

			lock.l_start = whole ? 0 : NOBODY * 8 + i;
			lock.l_len = whole ? 0 : 1;
			if (fork_child())
				continue;
			must(fcntl(file, F_SETLK, &lock));
			raise(SIGSTOP);
		}
		for (int i = 0; i < 8; i++)
			must(waitpid(-1, NULL, WUNTRACED));
		make_pipe(ends, 0);
		/* With the whole file locked by root, even root's own pipeline is not held back. */
		start_yes(DEFAULT, ends[1], whole ? NULL : become_nobody);
		discard(ends[0], 256 * MIB);
		EXPECT_LT(32 * PAGE, fcntl(ends[0], F_GETPIPE_SZ));
	}
}

TEST(pipe_grows_to_pipe_max_size)
{
	const char *setting = "/proc/sys/fs/pipe-max-size";
	int ends[2];
	char text[16];

	snprintf(text, sizeof(text), "%d", 32 * PAGE);
	write_text(setting, text);
	make_pipe(ends, 0);
	start_yes(ODD, ends[1], become_nobody);
	discard(ends[0], 256 * MIB);
	EXPECT_EQ(32 * PAGE, fcntl(ends[0], F_GETPIPE_SZ));
	write_text(setting, "1048576");
}

TEST_F(yes, copes_with_a_pipe_that_only_root_can_make)
{
	struct pattern line = line_of(65536);
	struct program program = start_yes(line, self->pipe[1], NULL);

	discard(self->pipe[0], 4 * line.size);
	ASSERT_TRUE(settles(program.pid));
	/* A line in each of these slots would be far more than 256 MiB. */
	must(fcntl(self->pipe[0], F_SETPIPE_SZ, 32 * MIB));
	discard(self->pipe[0], 256 * MIB);
	ASSERT_TRUE(settles(program.pid));
	EXPECT_GE(256 * MIB, queued(self->pipe[0]));
	EXPECT_TRUE(delivers(self->pipe[0], line, 0, MIB));
}

TEST(is_right_with_any_default_socket_buffer_size)
{
	const char *setting = "/proc/sys/net/core/wmem_default";
	int usual = read_number(setting, ""), ends[2];
	const int sizes[] = { 4608, 16512, 24704, 40000, 49280, 57472, usual };
	char text[16];

	hide_device("/dev/null");
	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		snprintf(text, sizeof(text), "%d", sizes[i]);
		write_text(setting, text);
		make_pipe(ends, 0);
		start_yes(ODD, ends[1], NULL);
		EXPECT_TRUE(delivers(ends[0], ODD, 0, 4 * MIB));
	}
}

TEST_F(module, can_be_unloaded_while_yes_runs)
{
	struct program program;
	int ends[2];

	make_pipe(ends, 0);
	program = start_yes(ODD, ends[1], NULL);
	ASSERT_TRUE(delivers(ends[0], ODD, 0, 13 * 32 * KIB));
	ASSERT_TRUE(settles(program.pid));
	EXPECT_EQ(0, unload_module());
	EXPECT_TRUE(delivers(ends[0], ODD, 0, 32 * MIB));

	make_pipe(ends, 0);
	program = start_yes(ODD, ends[1], NULL);
	EXPECT_TRUE(delivers(ends[0], ODD, 0, MIB));
	close(ends[0]);
	EXPECT_STREQ("", finish(program).errors);
}

TEST_HARNESS_MAIN
