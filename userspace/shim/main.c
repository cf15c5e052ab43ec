// SPDX-License-Identifier: GPL-2.0-only
/* yes: decide what the output is, and repeat a line in the way that is fastest there. */
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/cli.h"
#include "lib/io.h"
#include "shim.h"

enum output { OUTPUT_PIPE, OUTPUT_SOCKET, OUTPUT_DATAGRAM, OUTPUT_FILE };

static enum output find_output(void)
{
	socklen_t size = sizeof(int);
	int type;

	if (count_slots(STDOUT_FILENO))
		return OUTPUT_PIPE;
	if (getsockopt(STDOUT_FILENO, SOL_SOCKET, SO_TYPE, &type, &size))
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

int main(int argc, char *argv[])
{
	static struct stream stream;	/* too large for a small stack */
	enum output output;
	int error = 0;

	stream.line = parse_yes_options(argc, argv);
	output = find_output();
	if (output == OUTPUT_PIPE)
		error = fill_pipe(&stream);
	else if (output == OUTPUT_SOCKET)
		error = fill_socket(&stream);
	else if (output == OUTPUT_FILE)
		error = fill_file(&stream);

	/* Whatever refused a fast method, write() has the last word. */
	if (!is_reported_once(error))
		error = write_until(&stream, output == OUTPUT_DATAGRAM ? SMALL_WRITE : WRITE_SIZE,
				    UINT64_MAX);
	fail(error, "standard output");
}
