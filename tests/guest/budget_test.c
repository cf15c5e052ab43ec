// SPDX-License-Identifier: GPL-2.0-only
/* Tests the per-user limits on private caches, which apply even without a memory cgroup. */
#include <sys/resource.h>

#include "module.h"
#include "program.h"

#define CGROUP		"/sys/fs/cgroup/orphans"
#define FULL_CACHE	(256 * KIB)
#define SOFT_LIMIT	(32 * MIB)
#define HARD_LIMIT	(256 * MIB)
#define SLOTS		(MIB / PAGE)

static void allow_many_files(void)
{
	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 30000, 30000 }));
}

static void become_a_user_of_many_files(void)
{
	allow_many_files();
	become_nobody();
}

static long long count_oom_kills(void)
{
	return read_number("/proc/vmstat", "oom_kill");
}

/* Returns a pattern of 8 bytes that differs for each @number. */
static struct pattern unique_pattern(int number)
{
	char *text;

	must(asprintf(&text, "%07d\n", number));
	return (struct pattern){ text, 8 };
}

/* Returns the size of the cache that a pattern gets now, or minus the error. */
static int next_cache_size(struct pattern pattern)
{
	int fd = open_device();
	int error = set_pattern(fd, pattern);
	int size = error ? -error : (int)config_of(fd).cache_size;

	close(fd);
	return size;
}

/* Leave the first 8 bytes in pipe number @count / SLOTS of @pipes, and close the file. */
static void leave_in_a_pipe(int fd, int pipes[][2], int count)
{
	if (count % SLOTS == 0)
		make_pipe(pipes[count / SLOTS], MIB);
	must(splice(fd, NULL, pipes[count / SLOTS][1], NULL, 8, 0));
	close(fd);
}

TEST_F(module, ten_thousand_short_patterns_in_open_files)
{
	long long kills = count_oom_kills(), pinned = 0;
	static int fds[10000];

	become_a_user_of_many_files();
	for (int i = 0; i < ARRAY_SIZE(fds); i++) {
		fds[i] = open_pattern(unique_pattern(i));
		ASSERT_EQ(pinned < SOFT_LIMIT ? FULL_CACHE : PAGE, config_of(fds[i]).cache_size);
		pinned += config_of(fds[i]).cache_size;
		if (i == 1000)
			EXPECT_GT(64 * MIB, pinned);
	}
	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		ASSERT_TRUE(delivers(fds[i], unique_pattern(i), 0, i % 500 ? 9 : MIB));
	EXPECT_EQ(kills, count_oom_kills());

	close(fds[0]);
	for (int i = SOFT_LIMIT / FULL_CACHE; i < ARRAY_SIZE(fds); i++)
		close(fds[i]);
	EXPECT_EQ(FULL_CACHE, next_cache_size(unique_pattern(0)));
}

TEST_F(module, ten_thousand_short_patterns_left_in_pipes)
{
	long long kills = count_oom_kills();
	int pipes[1000][2], tries = 100;

	become_a_user_of_many_files();
	for (int i = 0; i < 10000; i++) {
		int fd = open_pattern(unique_pattern(i));

		ASSERT_EQ(i < SOFT_LIMIT / FULL_CACHE ? FULL_CACHE : PAGE,
			  config_of(fd).cache_size);
		leave_in_a_pipe(fd, pipes, i);
	}
	for (int i = 0; i < 10000; i++)
		ASSERT_TRUE(delivers(pipes[i / SLOTS][0], unique_pattern(i), 0, 8));
	EXPECT_EQ(kills, count_oom_kills());

	/* Only the reaper can free all the orphans: 100 configurations examine too few of them. */
	while (next_cache_size(unique_pattern(0)) != FULL_CACHE && --tries)
		usleep(100000);
	EXPECT_LT(0, tries);
}

TEST_F(module, twenty_thousand_long_patterns_meet_the_hard_limit)
{
	struct pattern line = line_of(64 * KIB);
	char *const direct[] = { "yesfeed", "--line", "n", "--direct", "true", NULL };
	long long kills = count_oom_kills(), pinned = 0;
	char *yesfeed = in_tree("userspace/yesfeed");
	int pipes[1000][2], kept = 0;

	become_a_user_of_many_files();
	for (int i = 0; i < 20000; i++) {
		int fd = open_device(), error = set_pattern(fd, line);

		ASSERT_EQ(pinned < HARD_LIMIT ? 0 : EDQUOT, error);
		if (error)
			continue;
		pinned += config_of(fd).cache_size;
		if (i % 2)
			leave_in_a_pipe(fd, pipes, kept++);
	}
	EXPECT_EQ(HARD_LIMIT, pinned);
	EXPECT_EQ(kills, count_oom_kills());
	EXPECT_TRUE(delivers(open_finite((struct pattern){}, 9), DEFAULT, 0, 9));
	EXPECT_NE(NULL, strstr(run(yesfeed, direct, NULL).errors, "user_hard_mib"));
	make_pipe(pipes[0], 0);
	start_yes(line, pipes[0][1], NULL);
	EXPECT_TRUE(delivers(pipes[0][0], line, 0, MIB));
}

/* Configures 200 files as @user, and returns how many got a full cache. They stay open. */
static int count_full_caches(uid_t user)
{
	int count = 0;

	must(setresuid(user, user, 0));
	for (int i = 0; i < 200; i++) {
		int fd = open_device();

		if (!set_pattern(fd, unique_pattern(i)) && config_of(fd).cache_size == FULL_CACHE)
			count++;
	}
	must(setresuid(0, 0, 0));
	return count;
}

TEST_F(module, limits_are_for_each_user_and_not_for_root)
{
	allow_many_files();
	write_text(PARAMETERS "user_soft_mib", "1");
	EXPECT_EQ(4, count_full_caches(1001));
	EXPECT_EQ(4, count_full_caches(1002));
	EXPECT_EQ(0, count_full_caches(1001));
	write_text(PARAMETERS "user_soft_mib", "0");
	write_text(PARAMETERS "user_hard_mib", "2");
	EXPECT_EQ(8, count_full_caches(1003));
	EXPECT_EQ(200, count_full_caches(0));
	write_text(PARAMETERS "user_hard_mib", "0");
	EXPECT_EQ(200, count_full_caches(1001));
	become_nobody();
	EXPECT_EQ(EACCES, error_of(open(PARAMETERS "user_soft_mib", O_WRONLY)));
	EXPECT_EQ(EACCES, error_of(open(PARAMETERS "user_hard_mib", O_WRONLY)));
}

/* Makes @count orphans: caches of one page whose files are closed, and which new @pipes hold. */
static void make_orphans(int pipes[][2], int count)
{
	char size[16];

	snprintf(size, sizeof(size), "%d", PAGE);
	write_text(PRIVATE_CACHE_SIZE, size);
	for (int i = 0; i < count; i++)
		leave_in_a_pipe(open_pattern(unique_pattern(i)), pipes, i);
	write_text(PRIVATE_CACHE_SIZE, "262144");
}

TEST_F(module, failures_and_short_lived_orphans_are_uncharged)
{
	int ends[2], pipes[100][2];

	/* These belong to root. Reaping ours must not wait until all of them have been examined. */
	make_orphans(pipes, 1000);
	write_text(PARAMETERS "user_hard_mib", "1");
	become_nobody();
	make_pipe(ends, 0);
	for (int i = 0; i < 50; i++) {
		int fd = open_pattern(unique_pattern(i));

		ASSERT_EQ(FULL_CACHE, config_of(fd).cache_size);
		ASSERT_EQ(EALREADY, set_pattern(fd, ODD));
		ASSERT_EQ(-EFAULT, next_cache_size((struct pattern){ (char *)1, 1 }));
		pin_cache(fd, ends[1]);
		discard(ends[0], 1);
	}
}

/*
 * Returns whether a close() completes while the reaper is midway through another user's orphans.
 * The reaper's progress is judged by the memory that the cgroup still holds, and not by a clock.
 */
static bool closes_while_reaping(void)
{
	static int pipes[1000][2], others[1000];
	const int count = 64 * MIB / PAGE;
	bool too_early, midway = false;
	long long full;

	must(setresuid(NOBODY, NOBODY, 0));
	for (int i = 0; i < ARRAY_SIZE(others); i++)
		others[i] = open_pattern(ODD);
	must(setresuid(0, 0, 0));
	write_text(CGROUP "/cgroup.procs", "0");
	make_orphans(pipes, count);
	write_text("/sys/fs/cgroup/cgroup.procs", "0");

	full = read_number(CGROUP "/memory.current", "");
	for (int i = 0; i < count / SLOTS; i++) {
		close(pipes[i][0]);
		close(pipes[i][1]);
	}
	too_early = read_number(CGROUP "/memory.current", "") < full * 0.9;
	for (int i = 0; i < ARRAY_SIZE(others); i++) {
		while (read_number(CGROUP "/memory.current", "") > full * 0.9)
			;
		close(others[i]);
		if (read_number(CGROUP "/memory.current", "") > full * 0.1)
			midway = true;
	}
	return midway && !too_early;
}

TEST_F(module, close_does_not_wait_for_the_orphans_of_another_user)
{
	bool seen = false;

	allow_many_files();
	write_text("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
	must(mkdir(CGROUP, 0755));
	/*
	 * An attempt is inconclusive if the reaper starts early, or finishes while we are
	 * preempted.
	 */
	for (int i = 0; i < 5 && !seen; i++)
		seen = closes_while_reaping();
	EXPECT_TRUE(seen);
	rmdir(CGROUP);
}

TEST_F(module, bytes_of_an_orphan_survive_unloading)
{
	int ends[2];

	make_pipe(ends, 0);
	pin_cache(open_pattern(ODD), ends[1]);
	ASSERT_EQ(0, unload_module());
	/* Long enough for the reaper's timer to fire, if unloading failed to cancel it. */
	sleep(2);
	EXPECT_TRUE(delivers(ends[0], ODD, 0, 1));
}

TEST_HARNESS_MAIN
