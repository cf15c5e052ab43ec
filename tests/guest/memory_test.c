// SPDX-License-Identifier: GPL-2.0-only
/* Tests the driver's memory use, and its limits: private_cache_size and the memory cgroup. */
#include <sys/resource.h>

#include "module.h"
#include "program.h"

#define CGROUP		"/sys/fs/cgroup/yesdev"
#define CGROUP_LIMIT	(32 * MIB)
#define FILES		10000

/* The driver refuses @line as a pattern. "yesfeed --direct" must fail with @cause. */
static void check_refused_line(struct __test_metadata *_metadata, struct pattern line,
			       const char *cause)
{
	char *text = strndup(line.bytes, line.size - 1), *yesfeed = in_tree("userspace/yesfeed");
	char *const direct[] = { "yesfeed", "--line", text, "--direct", "true", NULL };
	char *const plain[] = { "yesfeed", "--line", text, NULL };
	struct outcome seen = run(yesfeed, direct, NULL);
	int ends[2];

	EXPECT_EQ(125, seen.status);
	EXPECT_NE(NULL, strstr(seen.errors, cause));
	/* Plain yesfeed and yes must fall back to working without the device. */
	make_pipe(ends, 0);
	start(yesfeed, plain, ends[1], NULL);
	EXPECT_TRUE(delivers(ends[0], line, 0, MIB));
	make_pipe(ends, 0);
	start_yes(line, ends[1], NULL);
	EXPECT_TRUE(delivers(ends[0], line, 0, MIB));
}

TEST_F(module, parameter_shrinks_private_caches)
{
	int earlier = open_pattern(ODD), later;

	write_text(PRIVATE_CACHE_SIZE, "16384");
	later = open_pattern(ODD);
	EXPECT_EQ(16384 / 13 * 13, config_of(later).cache_size);
	EXPECT_TRUE(delivers(later, ODD, 0, MIB));
	EXPECT_LT(16384, config_of(earlier).cache_size);
	EXPECT_EQ(0, set_pattern(open_device(), line_of(16384)));
	EXPECT_EQ(EMSGSIZE, set_pattern(open_device(), line_of(16385)));
	check_refused_line(_metadata, line_of(16385), "pattern too long");
}

TEST_F(module, buffers_under_a_page_fill_the_pipe_early)
{
	int fd, ends[2], size;
	char text[16];

	snprintf(text, sizeof(text), "%d", PAGE);
	write_text(PRIVATE_CACHE_SIZE, text);
	fd = open_pattern(ODD);
	size = 16 * config_of(fd).cache_size;
	make_pipe(ends, 16 * PAGE);
	EXPECT_EQ(size, splice(fd, NULL, ends[1], NULL, MIB, 0));
	EXPECT_EQ(size, lseek(fd, 0, SEEK_CUR));
	EXPECT_TRUE(delivers(ends[0], ODD, 0, size));
}

TEST_F(module, parameter_turns_patterns_off)
{
	must(-unload_module());
	ASSERT_EQ(0, load_module("private_cache_size=0"));
	EXPECT_EQ(EPERM, set_pattern(open_device(), ODD));
	EXPECT_TRUE(delivers(open_finite((struct pattern){}, 100), DEFAULT, 0, 100));
	check_refused_line(_metadata, ODD, "patterns are turned off");
}

TEST_F(module, parameter_needs_root_and_rejects_invalid_values)
{
	static const char *const values[] = { "2048", "65537", "524288", "-1", "64K" };
	int fd = must(open(PRIVATE_CACHE_SIZE, O_WRONLY));

	for (int i = 0; i < ARRAY_SIZE(values); i++)
		EXPECT_EQ(EINVAL, error_of(write(fd, values[i], strlen(values[i]))));
	EXPECT_EQ(256 * KIB, read_number(PRIVATE_CACHE_SIZE, ""));
	become_nobody();
	EXPECT_EQ(EACCES, error_of(open(PRIVATE_CACHE_SIZE, O_WRONLY)));
}

/*
 * Pins caches in the pipe @output until the cgroup is at its limit. Exits with the status ENOMEM if
 * the driver then refused both caches and small allocations.
 */
static void exhaust_cgroup(int output)
{
	int fds[900], refused = 0, small_refused = 0;
	struct pattern line = ODD;

	/* Open the files before joining the cgroup, or open() itself could hit the limit first. */
	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = open_device();
	pin_cache(open_pattern(line), output);
	write_text(PARAMETERS "user_soft_mib", "0");
	write_text(CGROUP "/cgroup.procs", "0");
	become_nobody();
	/* Before each refusal the kernel tries hard to reclaim, which is slow. */
	for (int i = 0; i < ARRAY_SIZE(fds) && refused < 10; i++) {
		int error = set_pattern(fds[i], line);

		if (error == ENOMEM)
			refused++;
		if (!error)
			splice(fds[i], NULL, output, NULL, 1, 0);
	}
	/* By default, a small allocation like these invokes the OOM killer instead of failing. */
	for (int i = 0; i < ARRAY_SIZE(fds) && small_refused < 10; i++) {
		if (configure(fds[i], (struct pattern){}, (struct yesdev_config){}) == ENOMEM)
			small_refused++;
	}
	_exit(refused && small_refused ? ENOMEM : 0);
}

TEST_F(module, cgroup_is_charged_for_patterns_while_a_pipe_holds_them)
{
	int ends[2], tries = 100;
	pid_t child;

	write_text("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
	must(mkdir(CGROUP, 0755));
	write_text(CGROUP "/memory.max", "32M");
	make_pipe(ends, 512 * PAGE);
	child = fork_child();
	if (!child)
		exhaust_cgroup(ends[1]);
	EXPECT_EQ(ENOMEM, status_of(child));
	EXPECT_EQ(0, read_number(CGROUP "/memory.events", "oom_kill"));

	/* The process and its files are gone, and only the pipe is left. */
	EXPECT_LT(CGROUP_LIMIT / 2, read_number(CGROUP "/memory.current", ""));
	EXPECT_EQ(256 * KIB / 13 * 13, config_of(open_pattern(ODD)).cache_size);
	close(ends[0]);
	close(ends[1]);
	while (read_number(CGROUP "/memory.current", "") > CGROUP_LIMIT / 4 && --tries)
		usleep(50000);
	EXPECT_LT(0, tries);
	must(rmdir(CGROUP));
}

/*
 * Opens @path FILES times, and returns the growth of the slab in bytes. The files stay open, so
 * that a later call cannot reuse their memory.
 */
static long long slab_for_files(const char *path, int *last)
{
	long long before = read_number("/proc/meminfo", "Slab:");

	for (int i = 0; i < FILES; i++)
		*last = must(open(path, O_RDONLY));
	return (read_number("/proc/meminfo", "Slab:") - before) * KIB;
}

TEST_F(module, ten_thousand_files_cost_under_1_kib_each)
{
	long long baseline, ours;
	int last;

	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 3 * FILES, 3 * FILES }));
	baseline = slab_for_files("/dev/zero", &last);
	ours = slab_for_files("/dev/yes", &last);
	TH_LOG("%lld bytes a file beyond the kernel's own", (ours - baseline) / FILES);
	EXPECT_GT(KIB, (ours - baseline) / FILES);
	for (int i = 0; i < FILES; i++)
		ASSERT_TRUE(delivers(last - i, DEFAULT, 0, 3));
}

TEST_HARNESS_MAIN
