// SPDX-License-Identifier: GPL-2.0-only
/* Tests the sink, the descriptor that YESDEV_OPEN_SINK returns and that verifies a stream. */
#include <liburing.h>
#include <linux/aio_abi.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>

#include "harness.h"
#include "program.h"

FIXTURE(sink) {
	int source, fd;
	int pipe[2];
};

FIXTURE_SETUP(sink)
{
	self->source = open_pattern(ODD);
	self->fd = must(ioctl(self->source, YESDEV_OPEN_SINK, 0));
	make_pipe(self->pipe, MIB);
}

FIXTURE_TEARDOWN(sink)
{
}

/*
 * Splices @size bytes at @position from @source into the pipe @ends, and then splices all that the
 * pipe holds into @sink. Returns the result of the second splice.
 */
static ssize_t splice_via(int source, loff_t position, size_t size, const int ends[2], int sink)
{
	ssize_t added = splice(source, &position, ends[1], NULL, size, 0);

	must(added == size ? 0 : -1);
	return splice(ends[0], NULL, sink, NULL, MIB, 0);
}

TEST_F(sink, is_write_only_and_closes_on_exec)
{
	char byte;

	EXPECT_EQ(O_WRONLY, fcntl(self->fd, F_GETFL) & O_ACCMODE);
	EXPECT_EQ(FD_CLOEXEC, fcntl(self->fd, F_GETFD));
	EXPECT_EQ(EBADF, error_of(read(self->fd, &byte, 1)));
	EXPECT_EQ(ESPIPE, error_of(lseek(self->fd, 13, SEEK_CUR)));
	EXPECT_EQ(ESPIPE, error_of(lseek(self->fd, 0, SEEK_SET)));
	EXPECT_EQ(ESPIPE, error_of(pwrite(self->fd, "0", 1, 0)));
	EXPECT_EQ(ENOTTY, error_of(ioctl(self->fd, YESDEV_OPEN_SINK, 0)));
	EXPECT_EQ(EINVAL, error_of(ioctl(self->source, YESDEV_OPEN_SINK, 2)));
}

TEST_F(sink, for_any_bytes_counts_those_in_any_cache)
{
	int sink = must(ioctl(open_device(), YESDEV_OPEN_SINK, YESDEV_SINK_ANY));
	int closed = open_pattern(PATTERN("gone"));

	EXPECT_EQ(1000, splice_via(self->source, 7, 1000, self->pipe, sink));
	EXPECT_EQ(200000, splice_via(open_device(), 1, 200000, self->pipe, sink));
	must(splice(closed, NULL, self->pipe[1], NULL, 30, 0));
	close(closed);
	EXPECT_EQ(5, write(self->pipe[1], "other", 5));
	EXPECT_EQ(35, splice(self->pipe[0], NULL, sink, NULL, MIB, 0));
	EXPECT_EQ(3, write(sink, "any", 3));
	EXPECT_EQ(201030, fd_number(sink, "reference_bytes:"));
	EXPECT_EQ(8, fd_number(sink, "copy_bytes:"));
}

TEST_F(sink, counts_references_and_copies_separately)
{
	EXPECT_EQ(13 * 50000, splice_via(self->source, 0, 13 * 50000, self->pipe, self->fd));
	EXPECT_EQ(13, write(self->fd, ODD.bytes, 13));
	/* The same bytes from another cache are a copy. */
	EXPECT_EQ(100000, splice_via(open_pattern(ODD), 0, 100000, self->pipe, self->fd));
	EXPECT_EQ(13 * 50000, fd_number(self->fd, "reference_bytes:"));
	EXPECT_EQ(100013, fd_number(self->fd, "copy_bytes:"));
	EXPECT_EQ(750013, lseek(self->fd, 0, SEEK_CUR));
	EXPECT_EQ(0, lseek(self->source, 0, SEEK_CUR));
}

TEST_F(sink, wrong_byte_is_a_permanent_error_and_stays_in_the_pipe)
{
	EXPECT_EQ(100, splice_via(self->source, 0, 100, self->pipe, self->fd));
	EXPECT_EQ(EILSEQ, error_of(splice_via(self->source, 101, 50, self->pipe, self->fd)));
	EXPECT_TRUE(delivers(self->pipe[0], ODD, 101, 50));
	EXPECT_EQ(EILSEQ, error_of(splice_via(self->source, 100, 50, self->pipe, self->fd)));
	EXPECT_EQ(EILSEQ, error_of(write(self->fd, ODD.bytes + 100 % 13, 1)));
	EXPECT_EQ(100, lseek(self->fd, 0, SEEK_CUR));
}

TEST_F(sink, other_offset_with_the_same_bytes_is_right)
{
	int source = open_pattern(PATTERN("abab")), sink = must(ioctl(source, YESDEV_OPEN_SINK, 0));

	EXPECT_EQ(1000, splice_via(source, 2, 1000, self->pipe, sink));
}

TEST_F(sink, bytes_past_the_end_are_wrong)
{
	int source = open_finite((struct pattern){}, 5);
	int sink = must(ioctl(source, YESDEV_OPEN_SINK, 0));

	EXPECT_EQ(5, write(sink, "y\ny\ny\n", 6));
	EXPECT_EQ(EILSEQ, error_of(write(sink, "\n", 1)));
	sink = must(ioctl(source, YESDEV_OPEN_SINK, 0));
	EXPECT_EQ(5, splice_via(open_device(), 0, 6, self->pipe, sink));
	EXPECT_EQ(5, fd_number(sink, "reference_bytes:"));
}

TEST_F(sink, outlives_its_source_and_prevents_configuration)
{
	int plain = open_device();

	close(self->source);
	/* A cache that was freed too soon would be taken by this one. */
	open_pattern(PATTERN("other"));
	EXPECT_EQ(13, write(self->fd, ODD.bytes, 13));
	must(ioctl(plain, YESDEV_OPEN_SINK, 0));
	EXPECT_EQ(EBUSY, set_pattern(plain, ODD));
}

TEST_F(sink, efault_is_not_a_permanent_error)
{
	struct iovec parts[] = { { (char *)ODD.bytes, 5 }, { NULL, 5 } };

	EXPECT_EQ(EFAULT, error_of(writev(self->fd, parts + 1, 1)));
	EXPECT_EQ(5, writev(self->fd, parts, 2));
	EXPECT_EQ(1, write(self->fd, "5", 1));
}

TEST_F(sink, fails_at_the_descriptor_limit)
{
	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, 0 }));
	EXPECT_EQ(EMFILE, error_of(ioctl(self->source, YESDEV_OPEN_SINK, 0)));
}

/* These two write three bytes at @offset, and return the count or minus the error. */
static int write_by_io_uring(int fd, const char *bytes, off_t offset)
{
	struct io_uring_cqe *completion;
	struct io_uring ring;

	must(io_uring_queue_init(1, &ring, 0));
	io_uring_prep_write(io_uring_get_sqe(&ring), fd, bytes, 3, offset);
	must(io_uring_submit(&ring));
	must(io_uring_wait_cqe(&ring, &completion));
	return completion->res;
}

static int write_by_aio(int fd, const char *bytes, off_t offset)
{
	struct iocb request = { .aio_lio_opcode = IOCB_CMD_PWRITE, .aio_fildes = fd,
				.aio_buf = (uintptr_t)bytes, .aio_nbytes = 3,
				.aio_offset = offset };
	aio_context_t context = 0;
	struct io_event event;

	must(syscall(SYS_io_setup, 1, &context));
	must(syscall(SYS_io_submit, context, 1, &(struct iocb *){ &request }));
	must(syscall(SYS_io_getevents, context, 1, 1, &event, NULL));
	return event.res;
}

TEST_F(sink, ignores_the_offset_of_a_call)
{
	int (*const methods[])(int, const char *, off_t) = { write_by_io_uring, write_by_aio };

	for (int i = 0; i < ARRAY_SIZE(methods); i++) {
		int sink = must(ioctl(self->source, YESDEV_OPEN_SINK, 0));

		EXPECT_EQ(3, methods[i](sink, "012", 0));
		EXPECT_EQ(3, methods[i](sink, "345", 0));
		EXPECT_EQ(6, lseek(sink, 0, SEEK_CUR));
		EXPECT_EQ(1, write(sink, "6", 1));
		EXPECT_EQ(3, methods[i](sink, "789", 1000));
		EXPECT_EQ(5, splice_via(self->source, 10, 5, self->pipe, sink));
		EXPECT_EQ(15, fd_number(sink, "pos:"));
		EXPECT_EQ(-EILSEQ, methods[i](sink, "012", 0));
		EXPECT_EQ(15, lseek(sink, 0, SEEK_CUR));
	}
}

/*
 * Each call writes whole copies of the pattern, but its pipe buffers do not. So the calls are
 * correct in any order, provided that the sink does not interleave their buffers.
 */
TEST_F(sink, serializes_whole_calls_of_several_writers)
{
	const int size = 13 * 4000, calls = 200;
	char *bytes = allocate(size);
	int *ends = self->pipe;
	pid_t writers[4];

	must(read(self->source, bytes, size));
	for (int i = 0; i < ARRAY_SIZE(writers); i++) {
		bool whole = true;

		writers[i] = fork_child();
		if (writers[i])
			continue;
		make_pipe(ends, MIB);
		for (int call = 0; call < calls && whole; call++) {
			/* The first writer uses write(), and the others use splice(). */
			if (i == 0) {
				whole = write(self->fd, bytes, size) == size;
			} else {
				must(write(ends[1], bytes, size));
				whole = splice(ends[0], NULL, self->fd, NULL, MIB, 0) == size;
			}
		}
		_exit(!whole);
	}
	for (int i = 0; i < ARRAY_SIZE(writers); i++)
		EXPECT_EQ(0, status_of(writers[i]));
	EXPECT_EQ(ARRAY_SIZE(writers) * calls * size, lseek(self->fd, 0, SEEK_CUR));
}

TEST_F(sink, splice_from_an_empty_pipe_blocks_no_writer)
{
	pid_t waiter = fork_child();

	if (!waiter)
		_exit(splice(self->pipe[0], NULL, self->fd, NULL, MIB, 0));
	ASSERT_TRUE(settles(waiter));
	EXPECT_EQ(3, write(self->fd, "012", 3));
	must(write(self->pipe[1], "34", 2));
	EXPECT_EQ(2, status_of(waiter));
}

static void ignore_signal(int number)
{
}

static void start_alarms(void)
{
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore_signal }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 5000 }, { 0, 5000 } }, NULL);
}

TEST_F(sink, signal_ends_a_long_write_and_a_long_splice)
{
	int sink = must(ioctl(open_pattern(PATTERN("\0")), YESDEV_OPEN_SINK, 0)), buffer[2];
	ssize_t size, taken;

	/* Fill the pipe with 64 MiB from another cache, which one splice has to compare. */
	make_pipe(buffer, MIB);
	size = must(splice(open_pattern(PATTERN("\0")), NULL, buffer[1], NULL, 256 * KIB, 0));
	while (tee(buffer[0], self->pipe[1], size, SPLICE_F_NONBLOCK) > 0)
		;
	size = queued(self->pipe[0]);

	start_alarms();
	EXPECT_GT(512 * MIB, must(write(sink, allocate(512 * MIB), 512 * MIB)));
	do
		taken = splice(self->pipe[0], NULL, sink, NULL, size, 0);
	while (taken < 0 && errno == EINTR);
	EXPECT_GT(size, must(taken));
}

TEST_F(sink, signal_ends_the_wait_for_another_writer)
{
	int sink = must(ioctl(open_pattern(PATTERN("\0")), YESDEV_OPEN_SINK, 0));
	char *zeros = allocate(1024 * MIB);

	if (!fork_child())
		for (;;)
			must(write(sink, zeros, 1024 * MIB));
	start_alarms();
	while (write(sink, zeros, 1) == 1)
		;
	EXPECT_EQ(EINTR, errno);
	while (write(self->pipe[1], zeros, 1) == 1 &&
	       splice(self->pipe[0], NULL, sink, NULL, 1, 0) == 1)
		;
	EXPECT_EQ(EINTR, errno);
}

/*
 * A correct prefix arrives by reference. The rest has one wrong bit, and arrives by write() or by
 * vmsplice() and splice().
 */
TEST_F(sink, finds_a_wrong_byte_anywhere_in_any_pattern)
{
	char *bytes = allocate(MIB);

	seed_random(0);
	for (int i = rounds(60, 3000); i; i--) {
		struct pattern pattern = random_pattern(random_size(YESDEV_PATTERN_MAX));
		int source = open_pattern(pattern), sink = must(ioctl(source, YESDEV_OPEN_SINK, 0));
		size_t referenced = random_size(200 * KIB), size = random_size(200 * KIB);
		size_t wrong = random_below(size);
		ssize_t taken;

		ASSERT_EQ(referenced, splice_via(source, 0, referenced, self->pipe, sink));
		must(pread(source, bytes, size, referenced));
		bytes[wrong] ^= 1 << random_below(8);
		if (i % 2) {
			taken = write(sink, bytes, size);
		} else {
			must(vmsplice(self->pipe[1], &(struct iovec){ bytes, size }, 1, 0));
			taken = splice(self->pipe[0], NULL, sink, NULL, MIB, 0);
			ASSERT_EQ(size - wrong, read(self->pipe[0], bytes + size, MIB - size));
		}
		/* The call fails only if its very first byte is wrong. */
		ASSERT_EQ(wrong ? 0 : EILSEQ, error_of(taken));
		if (wrong)
			ASSERT_EQ(wrong, taken);
		ASSERT_EQ(referenced + wrong, lseek(sink, 0, SEEK_CUR));
		ASSERT_EQ(wrong, fd_number(sink, "copy_bytes:"));
		close(sink);
		close(source);
	}
}

TEST_HARNESS_MAIN
