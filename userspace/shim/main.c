// SPDX-License-Identifier: GPL-2.0-only
/* The entry point of yes, which writes a line to standard output until that fails. */
#include <unistd.h>

#include "lib/cli.h"
#include "shim.h"
#include "stream/stream.h"

int main(int argc, char *argv[])
{
	static struct stream stream;
	int error;

	stream.line = parse_yes_options(argc, argv);
	stream.output = STDOUT_FILENO;
	stream.length = ENDLESS;
	stream.plain_start = true;

	/* An endless stream returns only if the output fails. */
	error = stream_write(&stream);
	fail(error, "standard output");
}
