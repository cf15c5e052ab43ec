// SPDX-License-Identifier: GPL-2.0-only
/* Tests YESDEV_ERROR, with which a stream ends in an error instead of an end of file. */
#include <stddef.h>

#include "harness.h"
#include "support.h"

#define LENGTH		100000
#define FLAGS		(YESDEV_LENGTH | YESDEV_ERROR)
/* The size of the structure's first version, and an ioctl number with that size. */
#define VER0_SIZE	offsetof(struct yesdev_config, error)
#define VER0(command)	(((command) & ~IOCSIZE_MASK) | VER0_SIZE << IOCSIZE_SHIFT)

/* Returns 0 or an errno. */
static int set_error(int fd, uint64_t error)
{
	return configure(fd, ODD, (struct yesdev_config){ .flags = FLAGS, .length = LENGTH,
							  .error = error });
}

FIXTURE(failing) {
	int fd, pipe[2];
};

FIXTURE_SETUP(failing)
{
	self->fd = open_device();
	ASSERT_EQ(0, set_error(self->fd, EIO));
	make_pipe(self->pipe, MIB);
}

FIXTURE_TEARDOWN(failing)
{
}

TEST_F(failing, reads_give_every_byte_and_then_the_error_for_ever)
{
	char *bytes = allocate(MIB);

	EXPECT_EQ(LENGTH, read(self->fd, bytes, MIB));
	EXPECT_TRUE(matches(ODD, 0, bytes, LENGTH));
	for (int i = 0; i < 3; i++)
		EXPECT_EQ(EIO, error_of(read(self->fd, bytes, 1)));
	EXPECT_EQ(EIO, error_of(pread(self->fd, bytes, 1, 2 * LENGTH)));
	EXPECT_EQ(0, read(self->fd, bytes, 0));
	EXPECT_EQ(0, queued(self->fd));
	EXPECT_EQ(LENGTH - 1, lseek(self->fd, -1, SEEK_CUR));
	EXPECT_EQ(1, read(self->fd, bytes, 9));
}

TEST_F(failing, splices_give_every_byte_and_then_the_error)
{
	EXPECT_EQ(LENGTH, splice(self->fd, NULL, self->pipe[1], NULL, MIB, 0));
	for (int i = 0; i < 3; i++)
		EXPECT_EQ(EIO, error_of(splice(self->fd, NULL, self->pipe[1], NULL, MIB, 0)));
	EXPECT_TRUE(delivers(self->pipe[0], ODD, 0, LENGTH));
}

TEST_F(failing, sink_gives_the_error_only_past_the_length)
{
	int sink = must(ioctl(self->fd, YESDEV_OPEN_SINK, 0));

	must(splice(open_pattern(ODD), NULL, self->pipe[1], NULL, LENGTH + 5, 0));
	EXPECT_EQ(LENGTH, splice(self->pipe[0], NULL, sink, NULL, MIB, 0));
	EXPECT_EQ(EIO, error_of(splice(self->pipe[0], NULL, sink, NULL, MIB, 0)));
	EXPECT_EQ(EIO, error_of(write(sink, "x", 1)));
	sink = must(ioctl(self->fd, YESDEV_OPEN_SINK, 0));
	EXPECT_EQ(EILSEQ, error_of(write(sink, "x", 1)));
}

TEST_F(failing, configuration_shows_the_error)
{
	EXPECT_EQ(FLAGS | YESDEV_PATTERN, config_of(self->fd).flags);
	EXPECT_EQ(EIO, config_of(self->fd).error);
	EXPECT_EQ(EIO, fd_number(self->fd, "error:"));
}

TEST(only_final_errors_are_accepted_and_reads_return_each)
{
	for (int error = 0; error < 600; error++) {
		bool final = error && error < 512 && error != EAGAIN && error != EINTR &&
			     error != ERESTART && error != EOPNOTSUPP;
		int fd = open_device();

		ASSERT_EQ(final ? 0 : EINVAL, set_error(fd, error));
		ASSERT_EQ(final ? error : 0, error_of(pread(fd, &(char){ 0 }, 1, LENGTH)));
		close(fd);
	}
	EXPECT_EQ(EINVAL, set_error(open_device(), 1ULL << 32 | EIO));
	EXPECT_EQ(EINVAL, set_error(open_device(), -EIO));
	EXPECT_EQ(EINVAL, configure(open_device(), ODD,
				    (struct yesdev_config){ .flags = YESDEV_ERROR, .error = EIO }));
}

TEST_F(failing, program_with_the_first_structure_sees_no_change)
{
	struct yesdev_config config = { .flags = YESDEV_LENGTH, .error = EBUSY };
	int fd = open_device();

	ASSERT_EQ(40, VER0_SIZE);
	must(ioctl(fd, VER0(YESDEV_SET_CONFIG), &config));
	EXPECT_EQ(0, read(fd, &(char){ 0 }, 1));
	must(ioctl(self->fd, VER0(YESDEV_GET_CONFIG), &config));
	EXPECT_EQ(LENGTH, config.length);
	EXPECT_EQ(EBUSY, config.error);
}

TEST_HARNESS_MAIN
