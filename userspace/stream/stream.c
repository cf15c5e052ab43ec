// SPDX-License-Identifier: GPL-2.0-only
/* Deciding what the output is, and which method it gets. */
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "engine.h"
#include "lib/io.h"
#include "yesdev.h"

#define PLAIN_START	(128 << 10)
#define SOCKET_QUEUE	(1 << 20)

static int socket_option(const struct stream *stream, int name)
{
	socklen_t size = sizeof(int);
	int value;

	return getsockopt(stream->output, SOL_SOCKET, name, &value, &size) ? -1 : value;
}

static int fill_pipe(struct stream *stream)
{
	int error = 0;

	/* A reader such as "head -n 1" is gone before any set-up would pay. */
	if (stream->plain_start)
		error = write_until(stream, SMALL_WRITE, whole_groups(stream->line, PLAIN_START));
	return goes_on(stream, error) ? send_by_reference(stream, YESDEV_SMALL_BUFFER) : error;
}

static int fill_socket(struct stream *stream)
{
	int half = SOCKET_QUEUE / 2;	/* the kernel doubles it */

	/* TCP is 1.2 to 1.6 times as fast with buffers of several pages. */
	if (socket_option(stream, SO_DOMAIN) != AF_UNIX)
		return send_by_reference(stream, YESDEV_SMALL_BUFFER);
	/* With a Unix socket's default queue the reader runs dry, at a quarter of the speed. */
	if (socket_option(stream, SO_SNDBUF) < half / 2)
		setsockopt(stream->output, SOL_SOCKET, SO_SNDBUF, &half, sizeof(half));
	/* Two CPUs would fight over a larger buffer's reference count, and lose a third. */
	return send_by_reference(stream, getpagesize());
}

/* A socket or a file system may report these once, so a second try would hide them. */
static bool is_reported_once(int error)
{
	return error == ECONNRESET || error == ECONNABORTED || error == ECONNREFUSED ||
	       error == ETIMEDOUT || error == EHOSTUNREACH || error == ENETUNREACH ||
	       error == EIO || error == ENOSPC || error == EDQUOT;
}

int stream_write(struct stream *stream)
{
	bool is_pipe = count_slots(stream->output);
	int type = is_pipe ? -1 : socket_option(stream, SO_TYPE), error = 0;

	if (is_pipe)
		error = fill_pipe(stream);
	else if (type == SOCK_STREAM)
		error = fill_socket(stream);
	else if (type < 0)
		error = fill_file(stream);

	/* Whatever refused a fast method, write() has the last word. */
	if (is_reported_once(error))
		return error;
	return write_until(stream, type < 0 || type == SOCK_STREAM ? WRITE_SIZE : SMALL_WRITE,
			   ENDLESS);
}
