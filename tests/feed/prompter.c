// SPDX-License-Identifier: GPL-2.0-only
/* prompter flush|poll|epoll|hurry: ask on stderr as a shell cannot, and print the answer. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <termios.h>
#include <unistd.h>

int main(int argc, char *argv[])
{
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
	if (!strcmp(argv[1], "epoll")) {
		struct epoll_event event = { EPOLLIN };
		int waiter = epoll_create1(0);

		epoll_ctl(waiter, EPOLL_CTL_ADD, open("/dev/tty", O_RDONLY), &event);
		epoll_wait(waiter, &event, 1, 170000);
	}
	if (!strcmp(argv[1], "poll"))
		poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, -1);
	return !fgets(answer, sizeof(answer), stdin) || fputs(answer, stdout) == EOF;
}
