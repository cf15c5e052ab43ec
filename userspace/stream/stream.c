// SPDX-License-Identifier: GPL-2.0-only
/* Deciding what the output is, and which method it gets. */
#include <errno.h>
#include <sys/socket.h>

#include "engine.h"
#include "lib/io.h"

enum output { OUTPUT_PIPE, OUTPUT_SOCKET, OUTPUT_DATAGRAM, OUTPUT_FILE };

static enum output find_output(int fd)
{
	socklen_t size = sizeof(int);
	int type;

	if (count_slots(fd))
		return OUTPUT_PIPE;
	if (getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &size))
		return OUTPUT_FILE;
	return type == SOCK_STREAM ? OUTPUT_SOCKET : OUTPUT_DATAGRAM;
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
	enum output output = find_output(stream->output);
	int error = 0;

	if (output == OUTPUT_PIPE)
		error = stream->sized ? fill_pipe_in_sizes(stream) : fill_pipe(stream);
	else if (output == OUTPUT_SOCKET)
		error = fill_socket(stream);
	else if (output == OUTPUT_FILE)
		error = fill_file(stream);

	/* Whatever refused a fast method, write() has the last word. */
	if (is_reported_once(error))
		return error;
	return write_until(stream, output == OUTPUT_DATAGRAM ? SMALL_WRITE : WRITE_SIZE, ENDLESS);
}
