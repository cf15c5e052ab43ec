// SPDX-License-Identifier: GPL-2.0-only
/* Deciding what the output is, and which method it gets. */
#include <errno.h>
#include <sys/socket.h>

#include "engine.h"
#include "lib/io.h"

/* A socket or a file system may report these errors only once, so a second try would hide them. */
static bool is_reported_once(int error)
{
	return error == ECONNRESET || error == ECONNABORTED || error == ECONNREFUSED ||
	       error == ETIMEDOUT || error == EHOSTUNREACH || error == ENETUNREACH ||
	       error == EIO || error == ENOSPC || error == EDQUOT;
}

int stream_write(struct stream *stream)
{
	size_t write_size = WRITE_SIZE;
	int error = 0;

	if (count_slots(stream->output)) {
		error = fill_pipe(stream);
	} else {
		int type = socket_option(stream->output, SO_TYPE);

		/* An output that may be a datagram socket gets small writes. */
		if (type != SOCK_STREAM && (type >= 0 || errno != ENOTSOCK))
			write_size = SMALL_WRITE;
		if (type == SOCK_STREAM)
			error = fill_socket(stream);
		else if (type < 0)
			error = fill_file(stream);
	}
	if (is_reported_once(error))
		return error;

	/* Whatever stopped the fast method, write() either goes on or reports the real error. */
	return write_until(stream, write_size, ENDLESS);
}
