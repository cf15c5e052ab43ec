// SPDX-License-Identifier: GPL-2.0-only
/* prompter flush|poll: ask on stderr in a way that a shell cannot, and print the answer. */
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

int main(int argc, char *argv[])
{
	char answer[100];

	if (!strcmp(argv[1], "flush"))
		tcflush(STDIN_FILENO, TCIFLUSH);
	fputs("Well? ", stderr);
	if (!strcmp(argv[1], "poll"))
		poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, -1);
	return !fgets(answer, sizeof(answer), stdin) || fputs(answer, stdout) == EOF;
}
