// SPDX-License-Identifier: GPL-2.0-only
/* Tests YESDEV_SET_CONFIG, YESDEV_GET_CONFIG and custom patterns. */
#include <pthread.h>
#include <stddef.h>

#include "harness.h"
#include "support.h"

#define WITH_SIZE(command, size) (((command) & ~IOCSIZE_MASK) | (size) << IOCSIZE_SHIFT)

FIXTURE(config) {
	int fd;
};

FIXTURE_SETUP(config)
{
	self->fd = open_device();
}

FIXTURE_TEARDOWN(config)
{
}

TEST(abi_never_changes)
{
	/*
	 * The size field in these numbers grows with the structure. error_test.c covers the first
	 * version, of 40 bytes.
	 */
	EXPECT_EQ(0x403859e0, YESDEV_SET_CONFIG);
	EXPECT_EQ(0xc03859e1, YESDEV_GET_CONFIG);
	EXPECT_EQ(8, offsetof(struct yesdev_config, flags));
	EXPECT_EQ(12, offsetof(struct yesdev_config, pattern_size));
	EXPECT_EQ(16, offsetof(struct yesdev_config, pattern));
	EXPECT_EQ(24, offsetof(struct yesdev_config, length));
	EXPECT_EQ(32, offsetof(struct yesdev_config, buffer_size));
	EXPECT_EQ(36, offsetof(struct yesdev_config, cache_size));
	EXPECT_EQ(40, offsetof(struct yesdev_config, error));
	EXPECT_EQ(48, offsetof(struct yesdev_config, large_room));
	EXPECT_EQ(52, offsetof(struct yesdev_config, load_id));
	EXPECT_EQ(0x7965736465760a00, config_of(open_device()).magic);
}

TEST_F(config, defaults_can_be_read_without_using_the_file)
{
	struct yesdev_config config = config_of(self->fd);

	EXPECT_EQ(0, config.flags);
	EXPECT_EQ(2, config.pattern_size);
	EXPECT_EQ(config.cache_size, config.buffer_size);
	EXPECT_EQ(0, set_pattern(self->fd, ODD));
}

TEST_F(config, pattern_can_be_read_back)
{
	char bytes[20] = {};
	struct yesdev_config config = { .pattern = (uintptr_t)bytes, .pattern_size = 3 };

	ASSERT_EQ(0, set_pattern(self->fd, ODD));
	ASSERT_EQ(0, ioctl(self->fd, YESDEV_GET_CONFIG, &config));
	EXPECT_STREQ("012", bytes);
	EXPECT_EQ(YESDEV_PATTERN, config.flags);
	EXPECT_EQ(ODD.size, config.pattern_size);
	config.pattern_size = sizeof(bytes);
	ASSERT_EQ(0, ioctl(self->fd, YESDEV_GET_CONFIG, &config));
	EXPECT_STREQ(ODD.bytes, bytes);
	config.pattern = 1;
	EXPECT_EQ(EFAULT, error_of(ioctl(self->fd, YESDEV_GET_CONFIG, &config)));
}

TEST(patterns_of_any_size_and_bytes_need_no_privilege)
{
	const int sizes[] = { 1, 2, 3, 255, 4095, 4096, 4097, 43691, 65535, 65536 };
	int ends[2];

	become_nobody();
	seed_random(0);
	make_pipe(ends, MIB);
	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct pattern pattern = random_pattern(sizes[i]);
		int fd = open_pattern(pattern);

		EXPECT_GE(256 * KIB, config_of(fd).cache_size);
		EXPECT_EQ(0, config_of(fd).cache_size % sizes[i]);
		ASSERT_TRUE(delivers(fd, pattern, 0, 300001));
		ASSERT_EQ(MIB, splice(fd, NULL, ends[1], NULL, MIB, 0));
		close(fd);
		ASSERT_TRUE(delivers(ends[0], pattern, 300001, MIB));
	}
}

TEST_F(config, pattern_is_copied_and_private)
{
	char bytes[] = "no\n";
	int other = open_pattern((struct pattern){ bytes, 3 });

	bytes[0] = 'X';
	EXPECT_TRUE(delivers(other, PATTERN("no\n"), 0, 99));
	EXPECT_TRUE(delivers(self->fd, DEFAULT, 0, 99));
	EXPECT_TRUE(delivers(open_device(), DEFAULT, 0, 99));
}

TEST_F(config, errors_leave_the_file_unchanged)
{
	char *pages = allocate(2 * PAGE + 65537);

	EXPECT_EQ(EMSGSIZE, set_pattern(self->fd, (struct pattern){ pages, 65537 }));
	EXPECT_EQ(EMSGSIZE, set_pattern(self->fd, (struct pattern){ pages, UINT32_MAX }));
	EXPECT_EQ(EINVAL, set_pattern(self->fd, PATTERN("")));
	for (int bit = 3; bit < 32; bit++)
		EXPECT_EQ(EINVAL,
			  configure(self->fd, ODD, (struct yesdev_config){ .flags = 1U << bit }));
	must(mprotect(pages + PAGE, PAGE, PROT_NONE));
	EXPECT_EQ(EFAULT, set_pattern(self->fd, (struct pattern){ pages, PAGE + 1 }));
	EXPECT_EQ(EFAULT, error_of(ioctl(self->fd, YESDEV_SET_CONFIG, pages + PAGE)));
	must(mprotect(pages, PAGE, PROT_READ));
	EXPECT_EQ(EFAULT, error_of(ioctl(self->fd, YESDEV_GET_CONFIG, pages)));
	EXPECT_EQ(ENOTTY, error_of(ioctl(self->fd, YESDEV_GET_CONFIG + 1, pages)));

	ASSERT_EQ(0, set_pattern(self->fd, ODD));
	EXPECT_TRUE(delivers(self->fd, ODD, 0, 99));
}

TEST_F(config, can_be_set_only_once)
{
	ASSERT_EQ(0, set_pattern(self->fd, ODD));
	EXPECT_EQ(EALREADY, set_pattern(self->fd, PATTERN("n\n")));
	EXPECT_TRUE(delivers(self->fd, ODD, 0, 99));
	EXPECT_EQ(EALREADY, set_pattern(self->fd, PATTERN("n\n")));
}

TEST_F(config, is_refused_after_the_first_use)
{
	int spliced = open_device(), ends[2];

	ASSERT_TRUE(delivers(self->fd, DEFAULT, 0, 1));
	EXPECT_EQ(EBUSY, set_pattern(self->fd, ODD));
	EXPECT_TRUE(delivers(self->fd, DEFAULT, 1, 99));

	make_pipe(ends, 0);
	ASSERT_EQ(1, splice(spliced, NULL, ends[1], NULL, 1, 0));
	EXPECT_EQ(EBUSY, set_pattern(spliced, ODD));
}

TEST_F(config, structure_may_grow_but_not_shrink)
{
	struct {
		struct yesdev_config known;
		uint64_t unknown;
	} larger = { .unknown = 1 };

	EXPECT_EQ(EINVAL, error_of(ioctl(self->fd, WITH_SIZE(YESDEV_SET_CONFIG, 39), &larger)));
	EXPECT_EQ(E2BIG, error_of(ioctl(self->fd, WITH_SIZE(YESDEV_SET_CONFIG, 64), &larger)));
	larger.unknown = 0;
	EXPECT_EQ(0, ioctl(self->fd, WITH_SIZE(YESDEV_SET_CONFIG, 64), &larger));
	EXPECT_EQ(0, ioctl(self->fd, WITH_SIZE(YESDEV_GET_CONFIG, 64), &larger));
	EXPECT_EQ(YESDEV_MAGIC, larger.known.magic);
	EXPECT_EQ(0, larger.unknown);
}

static pthread_barrier_t start;

static void *configure_at_start(void *fd)
{
	pthread_barrier_wait(&start);
	return (void *)(long)set_pattern((long)fd, ODD);
}

TEST(race_with_a_read_never_mixes_patterns)
{
	char *bytes = allocate(MIB);

	seed_random(0);
	pthread_barrier_init(&start, NULL, 2);
	for (int i = 0; i < 200; i++) {
		long fd = open_device();
		pthread_t thread;
		void *error;

		ASSERT_EQ(0, pthread_create(&thread, NULL, configure_at_start, (void *)fd));
		pthread_barrier_wait(&start);
		/* Without a pause the read starts first, and the ioctl arrives during it. */
		if (i % 2)
			usleep(random_size(2000) - 1);
		ASSERT_EQ(MIB, read(fd, bytes, MIB));
		pthread_join(thread, &error);
		ASSERT_TRUE(!error || (long)error == EBUSY);
		ASSERT_TRUE(matches(error ? DEFAULT : ODD, 0, bytes, MIB));
		ASSERT_TRUE(delivers(fd, error ? DEFAULT : ODD, MIB, 99));
		close(fd);
	}
}

TEST_HARNESS_MAIN
