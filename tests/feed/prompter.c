// SPDX-License-Identifier: GPL-2.0-only
/* prompter flush|poll|epoll|nested|uring|hurry: ask as a shell cannot, and print the answer. */
#include <fcntl.h>
#include <linux/io_uring.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <termios.h>
#include <unistd.h>

static int watch(int fd)
{
	int waiter = epoll_create1(0);

	epoll_ctl(waiter, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN });
	return waiter;
}

/* A new ring's first entry has the index 0, so only the tail needs to move. */
static void poll_through_io_uring(void)
{
	struct io_uring_params ring = {};
	int fd = syscall(SYS_io_uring_setup, 1, &ring), access = PROT_READ | PROT_WRITE;
	struct io_uring_sqe *entry = mmap(NULL, 1, access, MAP_SHARED, fd, IORING_OFF_SQES);
	char *queue = mmap(NULL, 1, access, MAP_SHARED, fd, IORING_OFF_SQ_RING);

	if (fd < 0)
		return;
	*entry = (struct io_uring_sqe){ .opcode = IORING_OP_POLL_ADD, .poll_events = POLLIN };
	*(unsigned int *)(queue + ring.sq_off.tail) = 1;
	syscall(SYS_io_uring_enter, fd, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0);
}

int main(int argc, char *argv[])
{
	struct epoll_event event;
	char answer[100];

	if (!strcmp(argv[1], "flush"))
		tcflush(STDIN_FILENO, TCIFLUSH);
	/* It prints without blocking while it listens, as an event loop does. */
	if (!strcmp(argv[1], "hurry")) {
		fcntl(STDERR_FILENO, F_SETFL, O_NONBLOCK);
		for (int i = 0; i < 100; i++) {
			fputs("Step done.\n", stderr);
			poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, i % 50 ? 0 : 1300);
		}
		fcntl(STDERR_FILENO, F_SETFL, 0);
	}
	fputs("Well? ", stderr);
	if (!strcmp(argv[1], "epoll"))
		epoll_wait(watch(open("/dev/tty", O_RDONLY)), &event, 1, 170000);
	if (!strcmp(argv[1], "nested"))
		epoll_wait(watch(watch(STDIN_FILENO)), &event, 1, -1);
	if (!strcmp(argv[1], "uring"))
		poll_through_io_uring();
	if (!strcmp(argv[1], "poll"))
		poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, -1);
	return !fgets(answer, sizeof(answer), stdin) || fputs(answer, stdout) == EOF;
}
