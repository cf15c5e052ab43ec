// SPDX-License-Identifier: GPL-2.0-only
/* The library's tied children, its TCP pairs, and its readers of numbers in /proc. */
#include <arpa/inet.h>
#include <stdio.h>
#include <sys/prctl.h>

#include "harness.h"
#include "lib/child.h"
#include "lib/proc_number.h"
#include "lib/tcp_pair.h"
#include "support.h"

TEST(child_gets_its_signal_when_its_parent_dies)
{
	pid_t parent;
	int status;

	/* The orphan becomes our child, so we can see how it ends. */
	must(prctl(PR_SET_CHILD_SUBREAPER, 1));
	parent = must(fork());
	if (parent == 0) {
		if (must(fork_tied_child(SIGUSR1)) == 0)
			sleep(20);
		_exit(0);
	}
	EXPECT_EQ(0, status_of(parent));
	must(wait(&status));
	ASSERT_TRUE(WIFSIGNALED(status));
	EXPECT_EQ(SIGUSR1, WTERMSIG(status));
}

TEST(child_gets_its_signal_if_its_parent_is_dead_already)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	must(sigprocmask(SIG_BLOCK, &set, NULL));
	/* Our parent is not the process that we name, as if that one had died. */
	ASSERT_TRUE(die_with_parent(getpid(), SIGUSR1));
	EXPECT_EQ(SIGUSR1, sigtimedwait(&set, NULL, &(struct timespec){}));
}

TEST(failed_tcp_pair_gives_its_error_and_leaves_nothing_open)
{
	struct in_addr loopback = { htonl(INADDR_LOOPBACK) };
	int file = must(memfd_create("not a socket", 0));
	int lowest_free = must(dup(file));
	int ends[2];

	must(close(lowest_free));
	ASSERT_FALSE(make_tcp_pair_through(ends, file, loopback, (struct tcp_options){}));
	EXPECT_EQ(ENOTSOCK, errno);
	EXPECT_EQ(lowest_free, dup(file));
}

static void double_number(void *data)
{
	*(int *)data *= 2;
}

static void double_number_and_exit(void *data)
{
	double_number(data);
	_exit(3);
}

TEST(result_and_status_come_back_from_a_child)
{
	int number = 21;

	EXPECT_EQ(0, run_in_child(double_number, &number, sizeof(number), SIGKILL));
	EXPECT_EQ(42, number);
	EXPECT_EQ(3 << 8, run_in_child(double_number_and_exit, &number, sizeof(number), SIGKILL));
	EXPECT_EQ(84, number);
}

FIXTURE(numbers) {
	char path[32];
	int fd;
};

FIXTURE_SETUP(numbers)
{
	self->fd = must(memfd_create("numbers", 0));
	snprintf(self->path, sizeof(self->path), "/proc/self/fd/%d", self->fd);
	write_text(self->path, "not_size: 1\nsize:\t-2 kB\nempty:\n7\nzone_a 30\nzone_b 400");
}

FIXTURE_TEARDOWN(numbers)
{
}

TEST_F(numbers, key_matches_at_the_start_of_a_line)
{
	long long number;

	ASSERT_TRUE(read_proc_number(self->path, "size:", &number));
	EXPECT_EQ(-2, number);
	ASSERT_TRUE(sum_proc_numbers(self->path, "zone_", &number));
	EXPECT_EQ(430, number);
}

TEST_F(numbers, open_file_is_read_from_its_start)
{
	long long number;

	must(lseek(self->fd, 0, SEEK_END));
	ASSERT_TRUE(pread_proc_number(self->fd, "size:", &number));
	EXPECT_EQ(-2, number);
}

TEST_F(numbers, missing_number_is_an_error)
{
	long long number;

	EXPECT_FALSE(read_proc_number(self->path, "absent:", &number));
	EXPECT_EQ(ENODATA, errno);
	EXPECT_FALSE(read_proc_number(self->path, "empty:", &number));
	EXPECT_FALSE(read_proc_number(self->path, "zone_", &number));
	EXPECT_FALSE(sum_proc_numbers(self->path, "absent_", &number));
	EXPECT_FALSE(sum_proc_numbers(self->path, "empty", &number));
	EXPECT_FALSE(sum_proc_numbers("/none", "zone_", &number));
	EXPECT_EQ(ENOENT, errno);
}

TEST_F(numbers, file_over_the_limit_is_an_error)
{
	long long number;

	must(ftruncate(self->fd, 16 * KIB));
	EXPECT_FALSE(pread_proc_number(self->fd, "size:", &number));
	EXPECT_EQ(EFBIG, errno);
}

TEST_HARNESS_MAIN
