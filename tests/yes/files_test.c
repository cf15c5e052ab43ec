// SPDX-License-Identifier: GPL-2.0-only
/* Tests yes with a regular file as its output: the contents, and the alignment of its writes. */
#include <sys/mount.h>
#include <sys/resource.h>

#include "harness.h"
#include "program.h"

#define PREFIX	PATTERN("kept")

static size_t file_limit = MIB + 12345;

static void limit_files(void)
{
	must(setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }));
	must(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ file_limit, file_limit }));
}

/* The file starts with PREFIX, so that its offsets differ from the stream's. */
static int open_nonempty_file(const char *folder)
{
	int file = must(open(folder, O_TMPFILE | O_RDWR, 0600));

	must(write(file, PREFIX.bytes, PREFIX.size));
	return file;
}

static bool file_holds(int file, struct pattern line, size_t size)
{
	if (lseek(file, 0, SEEK_END) != size)
		return false;
	must(lseek(file, 0, SEEK_SET));
	return delivers(file, PREFIX, 0, PREFIX.size) &&
	       delivers(file, line, 0, size - PREFIX.size);
}

static struct outcome run_with_injected_error(struct pattern line, int file, char *inject)
{
	char *const argv[] = { "strace", "-o", "/dev/null", "-e", inject, in_tree("userspace/yes"),
			       strndup(line.bytes, line.size - 1), NULL };

	return finish(start("/usr/bin/strace", argv, file, limit_files));
}

TEST(file_fills_to_its_limit)
{
	const int flags[] = { 0, O_APPEND, O_NONBLOCK };
	const int sizes[] = { 1, 2, 13, 64, 65, 4097, 65536, 70001, 131072 };

	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct pattern line = line_of(sizes[i]);
		int file = open_nonempty_file("/tmp");

		must(fcntl(file, F_SETFL, flags[i % ARRAY_SIZE(flags)]));
		EXPECT_EQ(128 + SIGXFSZ, finish(start_yes(line, file, limit_files)).status);
		EXPECT_TRUE(file_holds(file, line, file_limit));
	}
}

TEST(limit_is_reported_if_its_signal_is_ignored)
{
	struct outcome seen;

	signal(SIGXFSZ, SIG_IGN);
	seen = finish(start_yes(ODD, open_nonempty_file("/tmp"), limit_files));
	EXPECT_EQ(1, seen.status);
	EXPECT_STREQ("yes: standard output: File too large\n", seen.errors);
}

TEST(file_needs_no_call_but_write)
{
	char *const injects[] = { "inject=" OTHER_OUTPUT_CALLS ":error=EPERM:when=3+",
				  "inject=" OTHER_OUTPUT_CALLS ":retval=0:when=3+" };

	for (int i = 0; i < ARRAY_SIZE(injects); i++) {
		int file = open_nonempty_file("/tmp");

		EXPECT_EQ(128 + SIGXFSZ, run_with_injected_error(ODD, file, injects[i]).status);
		EXPECT_TRUE(file_holds(file, ODD, file_limit));
	}
}

/* The third write fails just once, as it may over NFS, and must leave two blocks of whole lines. */
static void check_blocks(struct __test_metadata *_metadata, const char *folder, size_t block)
{
	char *const injects[] = { "inject=" OUTPUT_CALLS ":error=ENOSPC:when=3",
				  "inject=" OUTPUT_CALLS ":error=EDQUOT:when=3",
				  "inject=" OUTPUT_CALLS ":error=EIO:when=3" };
	const int sizes[] = { 2, 13, 4097 };

	file_limit = 3 * block;
	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct pattern line = line_of(sizes[i]);
		size_t partial_line = (2 * block - PREFIX.size) % line.size;
		int file = open_nonempty_file(folder);

		EXPECT_EQ(1, run_with_injected_error(line, file, injects[i]).status);
		EXPECT_TRUE(file_holds(file, line, 2 * block - partial_line));
		must(ftruncate(file, 0));
	}
}

/* Mounts a tmpfs, and returns its block size, or 0 if it cannot be mounted. */
static size_t mount_tmpfs(const char *folder, const char *options)
{
	struct stat status;

	if (isolate_mounts() || mount("tmpfs", folder, "tmpfs", 0, options))
		return 0;
	must(fstat(open_nonempty_file(folder), &status));
	return status.st_blksize;
}

TEST(writes_end_with_blocks_of_128_kib)
{
	struct stat status;

	must(fstat(open_nonempty_file("/tmp"), &status));
	check_blocks(_metadata, "/tmp", MAX(status.st_blksize, 128 * KIB));
}

TEST(writes_end_with_huge_pages)
{
	size_t block = mount_tmpfs("/sys", "huge=always");

	if (block <= PAGE)
		SKIP(return, "tmpfs has no huge pages");
	check_blocks(_metadata, "/sys", block);
}

TEST_HARNESS_MAIN
