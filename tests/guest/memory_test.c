// SPDX-License-Identifier: GPL-2.0-only
/* What users can make the module spend, and how an administrator bounds it. */
#include <sys/resource.h>

#include "module.h"
#include "program.h"

#define GROUP		"/sys/fs/cgroup/yesdev"
#define GROUP_LIMIT	(32 * MIB)
#define FILES		10000

static void check_programs(struct __test_metadata *_metadata, struct pattern line,
			   const char *cause)
{
	char *text = strndup(line.bytes, line.size - 1), *yesfeed = in_tree("userspace/yesfeed");
	char *const direct[] = { "yesfeed", "--line", text, "--direct", "true", NULL };
	char *const plain[] = { "yesfeed", "--line", text, NULL };
	struct outcome seen = run(yesfeed, direct, NULL);
	int ends[2];

	EXPECT_EQ(125, seen.status);
	EXPECT_NE(NULL, strstr(seen.errors, cause));
	/* Nothing else needs the device. */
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

	write_text(PARAMETER, "16384");
	later = open_pattern(ODD);
	EXPECT_EQ(16384 / 13 * 13, config_of(later).cache_size);
	EXPECT_TRUE(delivers(later, ODD, 0, MIB));
	EXPECT_LT(16384, config_of(earlier).cache_size);
	EXPECT_EQ(0, set_pattern(open_device(), line_of(16384)));
	EXPECT_EQ(EMSGSIZE, set_pattern(open_device(), line_of(16385)));
	check_programs(_metadata, line_of(16385), "pattern too long");
}

TEST_F(module, buffers_under_a_page_fill_the_pipe_early)
{
	int fd, ends[2], size;
	char text[16];

	snprintf(text, sizeof(text), "%d", PAGE);
	write_text(PARAMETER, text);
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
	check_programs(_metadata, ODD, "patterns are turned off");
}

TEST_F(module, parameter_is_roots_and_takes_no_bad_value)
{
	static const char *const values[] = { "2048", "65537", "524288", "-1", "64K" };
	int fd = must(open(PARAMETER, O_WRONLY));

	for (int i = 0; i < ARRAY_SIZE(values); i++)
		EXPECT_EQ(EINVAL, error_of(write(fd, values[i], strlen(values[i]))));
	EXPECT_EQ(256 * KIB, read_number(PARAMETER, ""));
	become_nobody();
	EXPECT_EQ(EACCES, error_of(open(PARAMETER, O_WRONLY)));
}

/* Pin caches until the cgroup has no page left, and then ask for more. */
static void fill_group(int output)
{
	int fds[900], refused = 0, small_refused = 0;
	struct pattern line = ODD;

	/* Before joining, or the kernel's own needs could meet the limit first. */
	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = open_device();
	pin_cache(open_pattern(line), output);
	write_text(PARAMETERS "user_soft_mib", "0");
	write_text(GROUP "/cgroup.procs", "0");
	become_nobody();
	/* Before each refusal the kernel tries hard to reclaim, which is slow. */
	for (int i = 0; i < ARRAY_SIZE(fds) && refused < 10; i++) {
		int error = set_pattern(fds[i], line);

		refused += error == ENOMEM;
		if (!error)
			splice(fds[i], NULL, output, NULL, 1, 0);
	}
	/* Each of these takes only a little, which the kernel would rather kill for than refuse. */
	for (int i = 0; i < ARRAY_SIZE(fds) && small_refused < 10; i++)
		small_refused += configure(fds[i], (struct pattern){},
					   (struct yesdev_config){}) == ENOMEM;
	_exit(refused && small_refused ? ENOMEM : 0);
}

TEST_F(module, cgroup_pays_for_patterns_while_a_pipe_holds_them)
{
	int ends[2], tries = 100;
	pid_t child;

	write_text("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
	must(mkdir(GROUP, 0755));
	write_text(GROUP "/memory.max", "32M");
	make_pipe(ends, 512 * PAGE);
	child = fork_child();
	if (!child)
		fill_group(ends[1]);
	EXPECT_EQ(ENOMEM, status_of(child));
	EXPECT_EQ(0, read_number(GROUP "/memory.events", "oom_kill"));

	/* The process and its files are gone, and only the pipe is left. */
	EXPECT_LT(GROUP_LIMIT / 2, read_number(GROUP "/memory.current", ""));
	EXPECT_EQ(256 * KIB / 13 * 13, config_of(open_pattern(ODD)).cache_size);
	close(ends[0]);
	close(ends[1]);
	while (read_number(GROUP "/memory.current", "") > GROUP_LIMIT / 4 && --tries)
		usleep(50000);
	EXPECT_LT(0, tries);
	must(rmdir(GROUP));
}

/* Those of /dev/zero stay open, so that none of their memory is used again. */
static long long slab_for_files(const char *path, int *last)
{
	long long before = read_number("/proc/meminfo", "Slab:");

	for (int i = 0; i < FILES; i++)
		*last = must(open(path, O_RDONLY));
	return (read_number("/proc/meminfo", "Slab:") - before) * KIB;
}

TEST_F(module, ten_thousand_files_cost_under_1_kib_each)
{
	long long kernels, ours;
	int last;

	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 3 * FILES, 3 * FILES }));
	kernels = slab_for_files("/dev/zero", &last);
	ours = slab_for_files("/dev/yes", &last);
	TH_LOG("%lld bytes a file beyond the kernel's own", (ours - kernels) / FILES);
	EXPECT_GT(KIB, (ours - kernels) / FILES);
	for (int i = 0; i < FILES; i++)
		ASSERT_TRUE(delivers(last - i, DEFAULT, 0, 3));
}

TEST_HARNESS_MAIN
