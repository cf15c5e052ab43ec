// SPDX-License-Identifier: GPL-2.0-only
/* yes: repeat a line for ever. */
#include <unistd.h>

#include "lib/cli.h"
#include "shim.h"
#include "stream/stream.h"

int main(int argc, char *argv[])
{
	static struct stream stream;

	stream.line = parse_yes_options(argc, argv);
	stream.output = STDOUT_FILENO;
	stream.length = ENDLESS;
	stream.plain_start = true;
	fail(stream_write(&stream), "standard output");
}
