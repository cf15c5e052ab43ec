// SPDX-License-Identifier: GPL-2.0-only
/* A stream that ends in an error. */
#include <stddef.h>

#include "harness.h"
#include "support.h"

#define LENGTH		100000
#define FLAGS		(YESDEV_LENGTH | YESDEV_ERROR)
#define FIRST_SIZE	offsetof(struct yesdev_config, error)
#define FIRST(command)	(((command) & ~IOCSIZE_MASK) | FIRST_SIZE << IOCSIZE_SHIFT)

static int end_in(int fd, uint64_t error)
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
	ASSERT_EQ(0, end_in(self->fd, EIO));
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

TEST_F(failing, splices_do_the_same)
{
	EXPECT_EQ(LENGTH, splice(self->fd, NULL, self->pipe[1], NULL, MIB, 0));
	for (int i = 0; i < 3; i++)
		EXPECT_EQ(EIO, error_of(splice(self->fd, NULL, self->pipe[1], NULL, MIB, 0)));
	EXPECT_TRUE(delivers(self->pipe[0], ODD, 0, LENGTH));
}

TEST_F(failing, sink_gives_it_past_the_length_and_not_before)
{
	int sink = must(ioctl(self->fd, YESDEV_OPEN_SINK, 0));

	must(splice(open_pattern(ODD), NULL, self->pipe[1], NULL, LENGTH + 5, 0));
	EXPECT_EQ(LENGTH, splice(self->pipe[0], NULL, sink, NULL, MIB, 0));
	EXPECT_EQ(EIO, error_of(splice(self->pipe[0], NULL, sink, NULL, MIB, 0)));
	EXPECT_EQ(EIO, error_of(write(sink, "x", 1)));
	sink = must(ioctl(self->fd, YESDEV_OPEN_SINK, 0));
	EXPECT_EQ(EILSEQ, error_of(write(sink, "x", 1)));
}

TEST_F(failing, configuration_shows_it)
{
	EXPECT_EQ(FLAGS | YESDEV_PATTERN, config_of(self->fd).flags);
	EXPECT_EQ(EIO, config_of(self->fd).error);
	EXPECT_EQ(EIO, fd_number(self->fd, "error:"));
}

TEST(only_final_errors_are_taken_and_each_comes_back)
{
	for (int error = 0; error < 600; error++) {
		bool final = error && error < 512 && error != EAGAIN && error != EINTR &&
			     error != ERESTART && error != EOPNOTSUPP;
		int fd = open_device();

		ASSERT_EQ(final ? 0 : EINVAL, end_in(fd, error));
		ASSERT_EQ(final ? error : 0, error_of(pread(fd, &(char){ 0 }, 1, LENGTH)));
		close(fd);
	}
	EXPECT_EQ(EINVAL, end_in(open_device(), 1ULL << 32 | EIO));
	EXPECT_EQ(EINVAL, end_in(open_device(), -EIO));
	EXPECT_EQ(EINVAL, configure(open_device(), ODD,
				    (struct yesdev_config){ .flags = YESDEV_ERROR, .error = EIO }));
}

TEST_F(failing, program_with_the_first_structure_sees_no_change)
{
	struct yesdev_config config = { .flags = YESDEV_LENGTH, .error = EBUSY };
	int fd = open_device();

	ASSERT_EQ(40, FIRST_SIZE);
	must(ioctl(fd, FIRST(YESDEV_SET_CONFIG), &config));
	EXPECT_EQ(0, read(fd, &(char){ 0 }, 1));
	must(ioctl(self->fd, FIRST(YESDEV_GET_CONFIG), &config));
	EXPECT_EQ(LENGTH, config.length);
	EXPECT_EQ(EBUSY, config.error);
}

TEST_HARNESS_MAIN
