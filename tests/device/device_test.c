// SPDX-License-Identifier: GPL-2.0-only
/* Tests an unconfigured file of the device: permissions, reads, seeks, signals and polling. */
#include <sys/epoll.h>
#include <sys/time.h>

#include "harness.h"
#include "support.h"

FIXTURE(device) {
	int fd;
	int pipe[2];
	char *buffer;
};

FIXTURE_SETUP(device)
{
	self->fd = open_device();
	self->buffer = allocate(4 * MIB);
	make_pipe(self->pipe, MIB);
}

FIXTURE_TEARDOWN(device)
{
}

TEST_F(device, anyone_may_read)
{
	struct stat status;

	must(fstat(self->fd, &status));
	EXPECT_EQ(S_IFCHR | 0444, status.st_mode);
	become_nobody();
	EXPECT_TRUE(delivers(open_device(), DEFAULT, 0, 100));
}

TEST_F(device, no_one_may_write)
{
	EXPECT_EQ(EACCES, error_of(open("/dev/yes", O_WRONLY)));
	EXPECT_EQ(EACCES, error_of(open("/dev/yes", O_RDWR)));
	EXPECT_EQ(EBADF, error_of(write(self->fd, "n", 1)));
}

TEST_F(device, reads_of_any_size_are_never_short)
{
	const int sizes[] = { 0, 1, 2, 3, 4095, 4096, 65537, MIB - 1, MIB, 3 * MIB + 1 };
	off_t position = 0;

	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		ASSERT_EQ(sizes[i], read(self->fd, self->buffer, sizes[i]));
		ASSERT_TRUE(matches(DEFAULT, position, self->buffer, sizes[i]));
		position += sizes[i];
	}
}

TEST_F(device, splice_puts_many_pages_in_a_slot)
{
	make_pipe(self->pipe, 16 * PAGE);
	ASSERT_EQ(16 * PAGE, splice(self->fd, NULL, self->pipe[1], NULL, MIB, 0));
	/* Had that taken a slot for each page, the pipe would be full. */
	EXPECT_LT(0, splice(self->fd, NULL, self->pipe[1], NULL, MIB, SPLICE_F_NONBLOCK));
	EXPECT_TRUE(delivers(self->pipe[0], DEFAULT, 0, queued(self->pipe[0])));
}

TEST_F(device, seeks_stay_in_range)
{
	EXPECT_EQ(1LL << 62, lseek(self->fd, 1LL << 62, SEEK_SET));
	EXPECT_EQ(EINVAL, error_of(lseek(self->fd, 1, SEEK_CUR)));
	EXPECT_EQ(EINVAL, error_of(lseek(self->fd, -1, SEEK_SET)));
	EXPECT_EQ(EINVAL, error_of(lseek(self->fd, 0, SEEK_END)));
}

TEST_F(device, bad_buffer_gives_a_partial_count_or_efault)
{
	must(mprotect(self->buffer + PAGE, PAGE, PROT_NONE));
	EXPECT_EQ(EFAULT, error_of(read(self->fd, self->buffer + PAGE, 10)));
	EXPECT_EQ(0, lseek(self->fd, 0, SEEK_CUR));
	EXPECT_EQ(PAGE, read(self->fd, self->buffer, 2 * PAGE));
	EXPECT_EQ(PAGE, lseek(self->fd, 0, SEEK_CUR));
	EXPECT_TRUE(matches(DEFAULT, 0, self->buffer, PAGE));
}

/* Maps the same 1 MiB of memory 1024 times, so that a read of 1 GiB needs little memory. */
static char *huge_buffer(void)
{
	int memory = must(memfd_create("huge", 0));
	char *buffer = allocate(1024 * MIB);

	must(ftruncate(memory, MIB));
	for (int i = 0; i < 1024; i++) {
		void *mapped = mmap(buffer + i * MIB, MIB, PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_FIXED, memory, 0);

		must(mapped == MAP_FAILED ? -1 : 0);
	}
	return buffer;
}

static void do_nothing(int signal)
{
}

TEST_F(device, huge_read_can_be_interrupted)
{
	struct itimerval soon = { .it_value.tv_usec = 5000, .it_interval.tv_usec = 5000 };
	char *buffer = huge_buffer();
	ssize_t got;

	signal(SIGALRM, do_nothing);
	must(setitimer(ITIMER_REAL, &soon, NULL));
	got = read(self->fd, buffer, 1024 * MIB);
	EXPECT_LT(0, got);
	EXPECT_GT(1024 * MIB, got);
	EXPECT_EQ(got, lseek(self->fd, 0, SEEK_CUR));
}

TEST_F(device, huge_read_can_be_killed)
{
	char *buffer = huge_buffer();
	pid_t reader = fork_child();

	if (!reader)
		_exit(read(self->fd, buffer, 1024 * MIB) < 0);
	/* Wait until the read has begun. */
	while (!__atomic_load_n(buffer, __ATOMIC_RELAXED))
		;
	kill(reader, SIGKILL);
	EXPECT_EQ(128 + SIGKILL, status_of(reader));
	EXPECT_GT(1024 * MIB, lseek(self->fd, 0, SEEK_CUR));
}

TEST_F(device, is_always_readable)
{
	struct pollfd polled = { self->fd, POLLIN | POLLOUT };
	struct epoll_event event = { EPOLLIN };
	int epoll = must(epoll_create1(0));

	EXPECT_EQ(1, poll(&polled, 1, 0));
	EXPECT_EQ(POLLIN, polled.revents);
	ASSERT_EQ(0, epoll_ctl(epoll, EPOLL_CTL_ADD, self->fd, &event));
	EXPECT_EQ(1, epoll_wait(epoll, &event, 1, 0));
	EXPECT_EQ(EPOLLIN, event.events);
}

TEST_F(device, is_not_a_terminal)
{
	EXPECT_FALSE(isatty(self->fd));
	EXPECT_EQ(ENOTTY, errno);
}

TEST_F(device, any_mix_of_calls_gives_the_bytes_at_the_position)
{
	off_t position = 0;

	seed_random(0);
	for (int i = 0; i < 1000; i++) {
		ssize_t size = random_size(2 * MIB), got;

		switch (random_below(4)) {
		case 0:
			ASSERT_EQ(size, read(self->fd, self->buffer, size));
			ASSERT_TRUE(matches(DEFAULT, position, self->buffer, size));
			position += size;
			break;
		case 1:
			got = splice(self->fd, NULL, self->pipe[1], NULL, size, 0);
			ASSERT_EQ(MIN(size, MIB), got);
			ASSERT_TRUE(delivers(self->pipe[0], DEFAULT, position, got));
			position += got;
			break;
		case 2:
			position = random_below(1LL << 61);
			ASSERT_EQ(position, lseek(self->fd, position, SEEK_SET));
			break;
		default:
			size = MIN(size, position);
			position -= size;
			ASSERT_EQ(position, lseek(self->fd, -size, SEEK_CUR));
		}
	}
}

TEST_HARNESS_MAIN
