// SPDX-License-Identifier: GPL-2.0-only
/* The programs write the right bytes for an ordinary user whose pipes cannot grow. */
#include "module.h"
#include "program.h"

#define MAX_SIZE	"/proc/sys/fs/pipe-max-size"
#define DEFAULT_MAX	"1048576"
#define SHORT_LINE	PATTERN("abcdef\n")
#define LONG_LINE	line_of(40000)
#define CHECKED_BYTES	(1200 * KIB)

FIXTURE(limited) {
};

FIXTURE_VARIANT(limited) {
	bool has_device;
	const char *max_size;
};

FIXTURE_VARIANT_ADD(limited, with_device_16k) { true, "16384" };
FIXTURE_VARIANT_ADD(limited, with_device_4k) { true, "4096" };
FIXTURE_VARIANT_ADD(limited, alone_16k) { false, "16384" };
FIXTURE_VARIANT_ADD(limited, alone_4k) { false, "4096" };

FIXTURE_SETUP(limited)
{
	write_text(MAX_SIZE, variant->max_size);
	if (!variant->has_device)
		hide_device("/dev/null");
	become_nobody();
}

FIXTURE_TEARDOWN_PARENT(limited)
{
	write_text(MAX_SIZE, DEFAULT_MAX);
}

/* Returns whether the first @count bytes that yes writes to @ends are correct. Closes both ends. */
static bool yes_delivers(struct pattern line, int ends[2], size_t count)
{
	struct program program = start_yes(line, ends[1], NULL);
	bool is_right;

	close(ends[1]);
	is_right = delivers(ends[0], line, 0, count);
	close(ends[0]);
	finish(program);
	return is_right;
}

TEST_F(limited, yes_writes_short_lines_to_tcp)
{
	int ends[2];

	make_tcp_pair(ends);
	EXPECT_TRUE(yes_delivers(SHORT_LINE, ends, CHECKED_BYTES));
}

TEST_F(limited, yes_writes_long_lines_to_a_pipe)
{
	int ends[2];

	make_pipe(ends, 0);
	EXPECT_TRUE(yes_delivers(LONG_LINE, ends, CHECKED_BYTES));
}

TEST_F(limited, yesfeed_feeds_long_lines)
{
	struct pattern line = LONG_LINE;
	char *const argv[] = { "yesfeed", "--line", strndup(line.bytes, line.size - 1),
			       "--bytes", "2M", "--", "cat", NULL };
	struct program program;
	int ends[2];
	char extra;

	make_pipe(ends, 0);
	program = start(in_tree("userspace/yesfeed"), argv, ends[1], NULL);
	close(ends[1]);
	ASSERT_TRUE(delivers(ends[0], line, 0, 2 * MIB));
	ASSERT_EQ(0, read(ends[0], &extra, 1));
	EXPECT_EQ(0, finish(program).status);
}

static bool finds_cat_intact(char *const argv[])
{
	struct outcome outcome = run(in_tree("userspace/yescheck"), argv, NULL);

	if (!outcome.status && strstr(outcome.output, " intact"))
		return true;
	fprintf(stderr, "# yescheck said: %s%s", outcome.output, outcome.errors);
	return false;
}

TEST_F(limited, yescheck_does_not_blame_cat)
{
	const size_t sizes[] = { 7, 4097, 40000 };
	char *const plain[] = { "yescheck", "--bytes", "1M", "--", "cat", NULL };

	EXPECT_TRUE(finds_cat_intact(plain));
	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		char *line = strndup(line_of(sizes[i]).bytes, sizes[i] - 1);
		char *const argv[] = { "yescheck", "--bytes", "1M", "--line", line, "--", "cat",
				       NULL };

		EXPECT_TRUE(finds_cat_intact(argv));
	}
}

FIXTURE(quota) {
};

FIXTURE_VARIANT(quota) {
	bool has_device;
};

FIXTURE_VARIANT_ADD(quota, with_device) { true };
FIXTURE_VARIANT_ADD(quota, alone) { false };

FIXTURE_SETUP(quota)
{
	if (!variant->has_device)
		hide_device("/dev/null");
	become_nobody();
}

FIXTURE_TEARDOWN(quota)
{
}

static void try_to_resize(int fd, int slots)
{
	int result = fcntl(fd, F_SETPIPE_SZ, slots * PAGE);

	/* EPERM means that the quota is spent. */
	if (result < 0 && errno == EPERM)
		return;
	must(result);
}

/* Returns a new pipe, which has @slots if the quota allows that. */
static int take_quota(int slots)
{
	int ends[2];

	make_pipe(ends, 0);
	close(ends[1]);
	try_to_resize(ends[0], slots);
	return ends[0];
}

/*
 * Spends the user's quota, and then frees and spends the last of it as fast as it can, so that
 * the quota changes between any two of another process's calls.
 */
static void churn_quota(int ready)
{
	int reserve = take_quota(MIB / PAGE), pipes[4];

	for (int i = 0; i < ARRAY_SIZE(pipes); i++)
		pipes[i] = take_quota(1);
	while (must(fcntl(take_quota(MIB / PAGE), F_GETPIPE_SZ)) > 2 * PAGE)
		;
	close(reserve);
	must(write(ready, "", 1));
	for (;;) {
		/* Each takes all that it can, so they leave too little for a new pipe. */
		for (int i = 0; i < ARRAY_SIZE(pipes); i++)
			for (int slots = 8; slots <= MIB / PAGE; slots *= 2)
				try_to_resize(pipes[i], slots);
		usleep(random_below(200));
		for (int i = 0; i < ARRAY_SIZE(pipes); i++)
			try_to_resize(pipes[i], 1);
		usleep(random_below(200));
	}
}

/* The two variants of a long run make 12,000 starts. */
TEST_F_TIMEOUT(quota, yes_starts_while_others_spend_and_free_it, 3600)
{
	struct pattern long_line = LONG_LINE;
	int starts = rounds(100, 6000), wrong = 0, ends[2];
	pid_t churner;
	char byte;

	seed_random(0);
	make_pipe(ends, 0);
	churner = fork_child();
	if (!churner)
		churn_quota(ends[1]);
	close(ends[1]);
	ASSERT_EQ(1, read(ends[0], &byte, 1));

	for (int i = 0; i < starts; i++) {
		bool to_tcp = i % 2;

		if (to_tcp)
			make_tcp_pair(ends);
		else
			make_pipe(ends, 0);
		if (!yes_delivers(to_tcp ? SHORT_LINE : long_line, ends, 256 * KIB))
			wrong++;
	}
	EXPECT_EQ(0, wrong);
	must(kill(churner, SIGKILL));
	EXPECT_EQ(128 + SIGKILL, status_of(churner));
}

TEST_HARNESS_MAIN
