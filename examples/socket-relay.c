// SPDX-License-Identifier: GPL-2.0-only
/* socket-relay unix|tcp: splice one pipe to another through a socket, for yescheck to judge. */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int loopback_pair(int ends[2])
{
	struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);

	ends[0] = socket(AF_INET, SOCK_STREAM, 0);
	if (bind(listener, (struct sockaddr *)&address, size) || listen(listener, 1) ||
	    getsockname(listener, (struct sockaddr *)&address, &size) ||
	    connect(ends[0], (struct sockaddr *)&address, size))
		return -1;
	ends[1] = accept(listener, NULL, NULL);
	return ends[1] < 0 ? -1 : 0;
}

static void splice_all(int from, int to)
{
	ssize_t moved;

	while ((moved = splice(from, NULL, to, NULL, 1 << 20, 0)))
		if (moved < 0)
			err(1, "splice");
}

int main(int argc, char *argv[])
{
	int ends[2], status;
	pid_t sender;

	if (argc != 2 || (strcmp(argv[1], "unix") && strcmp(argv[1], "tcp")))
		errx(1, "give unix or tcp");
	if (*argv[1] == 't' ? loopback_pair(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		err(1, "cannot make a socket");
	sender = fork();
	if (sender < 0)
		err(1, "cannot fork");
	close(ends[!sender]);
	if (!sender) {
		splice_all(STDIN_FILENO, ends[0]);
		return 0;
	}
	splice_all(ends[1], STDOUT_FILENO);
	return wait(&status) < 0 || status;
}
