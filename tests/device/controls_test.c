// SPDX-License-Identifier: GPL-2.0-only
/* Tests a stream's length and buffer size, FIONREAD, and the counters in fdinfo. */
#include "harness.h"
#include "support.h"

static int set_buffer_size(int fd, struct pattern pattern, uint32_t size)
{
	return configure(fd, pattern,
			 (struct yesdev_config){ .flags = YESDEV_BUFFER, .buffer_size = size });
}

TEST(length_ends_the_stream_like_a_file)
{
	const int lengths[] = { 0, 1, 13, 300001 };
	char *buffer = allocate(MIB);
	int ends[2];

	make_pipe(ends, MIB);
	for (int i = 0; i < ARRAY_SIZE(lengths); i++) {
		int length = lengths[i], fd = open_finite(ODD, length);

		EXPECT_EQ(length, config_of(fd).length);
		ASSERT_EQ(length, read(fd, buffer, MIB));
		EXPECT_TRUE(matches(ODD, 0, buffer, length));
		EXPECT_EQ(0, read(fd, buffer, MIB));
		EXPECT_EQ(0, splice(fd, NULL, ends[1], NULL, MIB, 0));
		EXPECT_EQ(1, poll(&(struct pollfd){ fd, POLLIN }, 1, 0));

		ASSERT_EQ(0, lseek(fd, -length, SEEK_END));
		ASSERT_EQ(length, splice(fd, NULL, ends[1], NULL, MIB, 0));
		EXPECT_TRUE(delivers(ends[0], ODD, 0, length));
		EXPECT_EQ(length + 5, lseek(fd, 5, SEEK_END));
		EXPECT_EQ(0, read(fd, buffer, MIB));
	}
}

TEST(longest_stream_ends_and_does_not_wrap)
{
	struct yesdev_config too_long = { .flags = YESDEV_LENGTH, .length = (1ULL << 62) + 1 };
	int fd = open_finite(ODD, 1ULL << 62);
	char bytes[99];

	ASSERT_EQ((1LL << 62) - 5, lseek(fd, -5, SEEK_END));
	ASSERT_EQ(5, read(fd, bytes, sizeof(bytes)));
	EXPECT_TRUE(matches(ODD, (1LL << 62) - 5, bytes, 5));
	EXPECT_EQ(0, read(fd, bytes, sizeof(bytes)));
	EXPECT_EQ(0, pread(fd, bytes, 1, INT64_MAX - 1));
	EXPECT_EQ(EFBIG, configure(open_device(), ODD, too_long));
}

TEST(fionread_reports_the_cache_size_at_most_and_allows_configuration)
{
	int endless = open_device(), finite = open_finite(ODD, MIB);

	EXPECT_EQ(config_of(endless).cache_size, queued(endless));
	EXPECT_EQ(0, set_pattern(endless, ODD));
	EXPECT_EQ(config_of(finite).cache_size, queued(finite));
	for (int left = 2; left >= -2; left--) {
		must(lseek(finite, -left, SEEK_END));
		EXPECT_EQ(MAX(left, 0), queued(finite));
	}
	EXPECT_EQ(EFAULT, error_of(ioctl(finite, FIONREAD, NULL)));
}

TEST(buffer_size_bounds_each_slot)
{
	const int sizes[] = { PAGE, PAGE + 1, 3 * PAGE };

	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		int fd = open_device(), ends[2], one_slot[2];

		ASSERT_EQ(0, set_buffer_size(fd, ODD, sizes[i]));
		EXPECT_EQ(sizes[i], config_of(fd).buffer_size);
		make_pipe(ends, 16 * PAGE);
		make_pipe(one_slot, PAGE);
		ASSERT_EQ(16 * PAGE, splice(fd, NULL, ends[1], NULL, MIB, 0));
		EXPECT_EQ(sizes[i], tee(ends[0], one_slot[1], MIB, 0));
		EXPECT_TRUE(delivers(ends[0], ODD, 0, 16 * PAGE));
	}
}

TEST(buffer_size_runs_from_a_page_to_the_cache)
{
	const struct pattern shared = {};
	int fd = open_device();

	EXPECT_EQ(EINVAL, set_buffer_size(fd, shared, 0));
	EXPECT_EQ(EINVAL, set_buffer_size(fd, shared, PAGE - 1));
	EXPECT_EQ(EINVAL, set_buffer_size(fd, shared, MIB + 1));
	EXPECT_EQ(EINVAL, set_buffer_size(fd, ODD, 256 * KIB + 1));
	EXPECT_EQ(0, set_buffer_size(open_device(), shared, MIB));
	ASSERT_EQ(0, set_buffer_size(fd, ODD, 256 * KIB));
	EXPECT_EQ(config_of(fd).cache_size, config_of(fd).buffer_size);
}

TEST(fdinfo_shows_the_configuration_and_what_was_served)
{
	struct yesdev_config config = { .flags = YESDEV_LENGTH | YESDEV_BUFFER, .length = 130,
					.buffer_size = 65536 };
	char path[64], seen[1024] = {}, wanted[1024];
	int fd = open_device(), ends[2];

	ASSERT_EQ(0, configure(fd, PATTERN("no\n"), config));
	make_pipe(ends, 0);
	ASSERT_TRUE(delivers(fd, PATTERN("no\n"), 0, 10));
	ASSERT_TRUE(delivers(fd, PATTERN("no\n"), 10, 20));
	ASSERT_EQ(100, splice(fd, NULL, ends[1], NULL, 999, 0));
	ASSERT_EQ(0, read(fd, seen, 1));

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", fd);
	must(read(must(open(path, O_RDONLY)), seen, sizeof(seen) - 1));
	snprintf(wanted, sizeof(wanted),
		 "pattern:\t6e6f0a\npattern_size:\t3\nlength:\t130\nbuffer_size:\t65536\n"
		 "cache_size:\t%u\ncache_references:\t1\ncopy_calls:\t2\ncopy_bytes:\t30\n"
		 "reference_calls:\t1\nreference_bytes:\t100\nsmall_buffer_calls:\t0\n",
		 config_of(fd).cache_size);
	EXPECT_STREQ(wanted, strstr(seen, "pattern:") ?: seen);

	fd = open_device();
	EXPECT_EQ(config_of(fd).buffer_size, fd_number(fd, "length:\tendless\nbuffer_size:"));
}

TEST_HARNESS_MAIN
