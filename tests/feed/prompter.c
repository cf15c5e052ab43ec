// SPDX-License-Identifier: GPL-2.0-only
/*
 * prompter flush|poll|epoll|nested|uring|hurry: asks a question and waits for its answer in a way
 * that a shell script cannot, and then prints the answer.
 */
#include <err.h>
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

static int check(int result, const char *call)
{
	if (result < 0)
		err(1, "%s", call);
	return result;
}

/* Returns a new epoll descriptor that watches @fd for input. */
static int watch(int fd)
{
	int epoll = check(epoll_create1(0), "epoll_create1");

	check(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN }), "epoll_ctl");
	return epoll;
}

static void wait_in_epoll(int fd, int milliseconds)
{
	struct epoll_event event;

	check(epoll_wait(watch(fd), &event, 1, milliseconds), "epoll_wait");
}

static void wait_in_poll(int milliseconds)
{
	check(poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, milliseconds), "poll");
}

static void *map_ring(int fd, off_t offset)
{
	void *address = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);

	if (address == MAP_FAILED)
		err(1, "mmap");
	return address;
}

/* Where io_uring is disabled this returns at once, and the caller waits in read() instead. */
static void wait_in_io_uring(void)
{
	struct io_uring_params ring = {};
	int fd = syscall(SYS_io_uring_setup, 1, &ring);
	struct io_uring_sqe *entry;
	char *queue;

	if (fd < 0)
		return;
	entry = map_ring(fd, IORING_OFF_SQES);
	queue = map_ring(fd, IORING_OFF_SQ_RING);
	*entry = (struct io_uring_sqe){ .opcode = IORING_OP_POLL_ADD, .poll_events = POLLIN };
	/* A new ring's first entry has the index 0, so only the tail needs to move. */
	*(unsigned int *)(queue + ring.sq_off.tail) = 1;
	check(syscall(SYS_io_uring_enter, fd, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0),
	      "io_uring_enter");
}

/* Prints without blocking while it polls for keys, as an event loop does. */
static void print_while_polling(void)
{
	check(fcntl(STDERR_FILENO, F_SETFL, O_NONBLOCK), "fcntl");
	for (int i = 0; i < 100; i++) {
		fputs("Step done.\n", stderr);
		wait_in_poll(i % 50 ? 0 : 1300);
	}
	check(fcntl(STDERR_FILENO, F_SETFL, 0), "fcntl");
}

int main(int argc, char *argv[])
{
	const char *method = argv[1];
	char answer[100];

	if (argc != 2)
		errx(1, "usage: prompter flush|poll|epoll|nested|uring|hurry");
	if (!strcmp(method, "flush"))
		check(tcflush(STDIN_FILENO, TCIFLUSH), "tcflush");
	if (!strcmp(method, "hurry"))
		print_while_polling();
	fputs("Well? ", stderr);
	if (!strcmp(method, "epoll"))
		wait_in_epoll(check(open("/dev/tty", O_RDONLY), "/dev/tty"), 170000);
	if (!strcmp(method, "nested"))
		wait_in_epoll(watch(STDIN_FILENO), -1);
	if (!strcmp(method, "uring"))
		wait_in_io_uring();
	if (!strcmp(method, "poll"))
		wait_in_poll(-1);
	if (!fgets(answer, sizeof(answer), stdin))
		errx(1, "there was no answer");
	if (fputs(answer, stdout) == EOF)
		err(1, "standard output");
	return 0;
}
