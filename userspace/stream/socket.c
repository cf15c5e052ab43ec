// SPDX-License-Identifier: GPL-2.0-only
/* Output to a stream socket, in single pages: CPUs would fight over one large buffer's count. */
#include <sys/socket.h>
#include <unistd.h>

#include "engine.h"
#include "lib/io.h"

#define SOCKET_QUEUE	(1 << 20)

static int socket_option(const struct stream *stream, int name)
{
	socklen_t size = sizeof(int);
	int value;

	return getsockopt(stream->output, SOL_SOCKET, name, &value, &size) ? -1 : value;
}

static int send_batch(struct stream *stream)
{
	return send_staged(stream, stream->device ? load_pieces(stream) : load_pages(stream), NULL);
}

int fill_socket(struct stream *stream)
{
	int half = SOCKET_QUEUE / 2;	/* the kernel doubles it */

	/* With a Unix socket's default queue the reader runs dry, at a quarter of the speed. */
	if (socket_option(stream, SO_DOMAIN) == AF_UNIX &&
	    socket_option(stream, SO_SNDBUF) < half / 2)
		setsockopt(stream->output, SOL_SOCKET, SO_SNDBUF, &half, sizeof(half));

	return tee_copies() ? send_without_tee(stream) : send_by_reference(stream, send_batch);
}
