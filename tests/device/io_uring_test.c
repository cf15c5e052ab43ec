// SPDX-License-Identifier: GPL-2.0-only
/* Tests reading and splicing from the device through io_uring. */
#include <liburing.h>

#include "harness.h"
#include "support.h"

#define SIZE	(48 * KIB + 1)

FIXTURE(uring) {
	struct io_uring ring;
	struct io_uring_sqe *request;
	int fd;
	char *buffer;
};

FIXTURE_SETUP(uring)
{
	ASSERT_EQ(0, io_uring_queue_init(4, &self->ring, 0));
	self->request = io_uring_get_sqe(&self->ring);
	self->fd = open_pattern(ODD);
	self->buffer = allocate(MIB);
}

FIXTURE_TEARDOWN(uring)
{
}

static int wait_for_result(struct io_uring *ring)
{
	struct io_uring_cqe *completion;

	must(io_uring_wait_cqe(ring, &completion));
	return completion->res;
}

TEST_F(uring, read_completes_inline)
{
	int got;

	io_uring_prep_read(self->request, self->fd, self->buffer, MIB, 12345);
	ASSERT_EQ(1, io_uring_submit(&self->ring));
	EXPECT_EQ(1, io_uring_cq_ready(&self->ring));
	EXPECT_EQ(1, read_number("/proc/self/status", "Threads:"));
	got = wait_for_result(&self->ring);
	ASSERT_LT(0, got);
	EXPECT_TRUE(matches(ODD, 12345, self->buffer, got));
}

TEST_F(uring, read_at_the_file_position)
{
	must(lseek(self->fd, 7, SEEK_SET));
	io_uring_prep_read(self->request, self->fd, self->buffer, SIZE, -1);
	ASSERT_EQ(1, io_uring_submit(&self->ring));
	ASSERT_EQ(SIZE, wait_for_result(&self->ring));
	EXPECT_TRUE(matches(ODD, 7, self->buffer, SIZE));
	EXPECT_EQ(7 + SIZE, lseek(self->fd, 0, SEEK_CUR));
}

TEST_F(uring, fixed_buffer_read)
{
	struct iovec fixed = { self->buffer, SIZE };

	ASSERT_EQ(0, io_uring_register_buffers(&self->ring, &fixed, 1));
	io_uring_prep_read_fixed(self->request, self->fd, self->buffer, SIZE, 5, 0);
	ASSERT_EQ(1, io_uring_submit(&self->ring));
	EXPECT_EQ(1, io_uring_cq_ready(&self->ring));
	ASSERT_EQ(SIZE, wait_for_result(&self->ring));
	EXPECT_TRUE(matches(ODD, 5, self->buffer, SIZE));
}

TEST_F(uring, splice)
{
	int ends[2];

	make_pipe(ends, 0);
	io_uring_prep_splice(self->request, self->fd, 3, ends[1], -1, SIZE, 0);
	ASSERT_EQ(1, io_uring_submit(&self->ring));
	ASSERT_EQ(SIZE, wait_for_result(&self->ring));
	EXPECT_TRUE(delivers(ends[0], ODD, 3, SIZE));
	EXPECT_EQ(SIZE, fd_number(self->fd, "reference_bytes:"));
}

TEST_HARNESS_MAIN
