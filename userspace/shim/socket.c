// SPDX-License-Identifier: GPL-2.0-only
/* Output to a stream socket, in single pages: CPUs would fight over one large buffer's count. */
#include <sys/socket.h>
#include <unistd.h>

#include "shim.h"

#define SOCKET_QUEUE	(1 << 20)

static int socket_option(int name)
{
	socklen_t size = sizeof(int);
	int value;

	return getsockopt(STDOUT_FILENO, SOL_SOCKET, name, &value, &size) ? -1 : value;
}

int fill_socket(struct stream *stream)
{
	int error = 0, half = SOCKET_QUEUE / 2;	/* the kernel doubles it */
	struct staging staging;

	/* With the default queue the reader runs dry: 4x. TCP sizes its own. */
	if (socket_option(SO_DOMAIN) == AF_UNIX && socket_option(SO_SNDBUF) < half / 2)
		setsockopt(STDOUT_FILENO, SOL_SOCKET, SO_SNDBUF, &half, sizeof(half));

	stream->max_slots = claim_slots();
	if (open_staging(&staging, stream))
		while (!error)
			error = advance(stream, send_staged(&staging));
	close_staging(&staging);
	return error;
}
