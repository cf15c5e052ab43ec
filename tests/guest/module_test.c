// SPDX-License-Identifier: GPL-2.0-only
/* The module's coming and going. */
#include "module.h"

TEST_F(module, stays_while_the_device_is_open)
{
	int fd = open_device();

	EXPECT_EQ(EWOULDBLOCK, unload_module());
	close(fd);
	EXPECT_EQ(0, unload_module());
	EXPECT_EQ(ENOENT, error_of(open("/dev/yes", O_RDONLY)));
}

TEST_F(module, stays_while_a_sink_is_open)
{
	int fd = open_device(), sink = must(ioctl(fd, YESDEV_OPEN_SINK, 0));

	close(fd);
	EXPECT_EQ(EWOULDBLOCK, unload_module());
	close(sink);
	EXPECT_EQ(0, unload_module());
}

TEST_F(module, spliced_bytes_outlive_it)
{
	int fd = open_device(), ends[2];

	make_pipe(ends, MIB);
	ASSERT_EQ(MIB, splice(fd, NULL, ends[1], NULL, MIB, 0));
	close(fd);
	ASSERT_EQ(0, unload_module());
	/* Pages that were freed too soon would be taken, and overwritten, here. */
	memset(allocate(32 * MIB), 'x', 32 * MIB);
	EXPECT_TRUE(delivers(ends[0], DEFAULT, 0, MIB));
}

TEST(uses_the_successor_of_mmap_where_that_is_deprecated)
{
	const char *command = "grep -q yes_mmap_prepare /proc/kallsyms";

	/* Distributions may backport it to the kernels between. */
	if (kernel_before(6, 16) || !kernel_before(7, 3))
		EXPECT_EQ(kernel_before(6, 16), !!system(command));
}

TEST_HARNESS_MAIN
