// SPDX-License-Identifier: GPL-2.0-only
/* The command line. */
#include <getopt.h>

#include "check.h"
#include "lib/cli.h"
#include "lib/pattern.h"
#include "lib/size.h"

static const char help[] =
	"Usage: yescheck [OPTION]... [-- COMMAND [ARG]...]\n"
	"Feed COMMAND a stream, and check that it prints the same bytes. Say how many it\n"
	"passed on without a copy, and how fast. With no COMMAND, check that standard\n"
	"input is 'y' lines, up to its end or to Ctrl-C.\n"
	"\n"
	"  --bytes SIZE         check SIZE bytes; COMMAND otherwise gets a second's worth\n"
	"  --chunk SIZE         let each read of COMMAND's have SIZE bytes at most\n"
	"  --line TEXT          the stream repeats TEXT and a newline\n"
	"  --pattern-file FILE  the stream repeats the bytes of FILE, 64 KiB at most\n"
	"  --json               report in JSON\n"
	"  --help               show this help\n"
	"  --version            show the version\n"
	"\n"
	"SIZE takes K, M, G and T (powers of 1024) or KB, MB, GB and TB (of 1000).\n"
	"The exit status is 0 if the stream is intact, and 1 if not or if COMMAND fails;\n"
	"125 if yescheck fails, 126 if COMMAND cannot be run, and 127 if it is not found.\n"
	"\n"
	"Example: yescheck -- pv -q\n";

enum { LINE, PATTERN_FILE, BYTES, CHUNK, JSON };

static const struct option options[] = {
	{ "line", required_argument, NULL, LINE },
	{ "pattern-file", required_argument, NULL, PATTERN_FILE },
	{ "bytes", required_argument, NULL, BYTES },
	{ "chunk", required_argument, NULL, CHUNK },
	{ "json", no_argument, NULL, JSON },
	HELP_OPTION,
	VERSION_OPTION,
	{}
};

struct check_request parse_check_options(int argc, char *argv[])
{
	struct check_request request = { .length = UNKNOWN };
	char *given[JSON] = {};
	int option;

	while ((option = getopt_long(argc, argv, "+", options, NULL)) != -1) {
		if (option > JSON)
			end_with_option(option, "yescheck", help);
		if (option == JSON)
			request.json = true;
		else
			given[option] = optarg;
	}
	request.command = argv + optind;
	if (given[CHUNK] && !request.command[0])
		fail(0, "--chunk needs a command");
	if (given[CHUNK])
		request.chunk = parse_size("--chunk", given[CHUNK], 1, 1 << 30);
	if (given[BYTES])
		request.length = parse_size("--bytes", given[BYTES], 0, YESDEV_LENGTH_MAX);

	request.telling = request.command[0] && !given[LINE] && !given[PATTERN_FILE];
	request.pattern = request.telling ?
		make_telling_pattern(given[BYTES] ? request.length : 0) :
		choose_pattern(given[LINE], given[PATTERN_FILE]);
	return request;
}
