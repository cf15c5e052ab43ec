// SPDX-License-Identifier: GPL-2.0-only
/* Tests loading and unloading the module. */
#include "module.h"

TEST_F(module, cannot_be_unloaded_while_the_device_is_open)
{
	int fd = open_device();

	EXPECT_EQ(EWOULDBLOCK, unload_module());
	close(fd);
	EXPECT_EQ(0, unload_module());
	EXPECT_EQ(ENOENT, error_of(open("/dev/yes", O_RDONLY)));
}

TEST_F(module, cannot_be_unloaded_while_a_sink_is_open)
{
	int fd = open_device(), sink = must(ioctl(fd, YESDEV_OPEN_SINK, 0));

	close(fd);
	EXPECT_EQ(EWOULDBLOCK, unload_module());
	close(sink);
	EXPECT_EQ(0, unload_module());
}

TEST_F(module, spliced_bytes_survive_unloading)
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

TEST(uses_mmap_prepare_where_mmap_is_deprecated)
{
	bool uses_mmap_prepare = system("grep -q yes_mmap_prepare /proc/kallsyms") == 0;

	/* Distributions may backport its helpers to the kernels between these two. */
	if (!kernel_before(6, 16) && kernel_before(7, 3))
		SKIP(return, "either method is correct for this kernel");
	EXPECT_EQ(!kernel_before(7, 3), uses_mmap_prepare);
}

TEST_HARNESS_MAIN
