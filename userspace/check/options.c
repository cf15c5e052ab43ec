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
	"  --trials[=NAME,...]  force the paths on which relays go wrong: short writes,\n"
	"                       EAGAIN, EINTR, errors, binary data and more\n"
	"  --connect [HOST:]PORT  check a TCP proxy, which COMMAND starts if it is given\n"
	"  --listen [HOST:]PORT   be the server behind it; without this, that is an echo\n"
	"  --emit               write the stream of --bytes to standard output\n"
	"  --verify             check that standard input is that stream\n"
	"  --json               report in JSON\n"
	"  --help               show this help\n"
	"  --version            show the version\n"
	"\n"
	"SIZE takes K, M, G and T (powers of 1024) or KB, MB, GB and TB (of 1000).\n"
	"The exit status is 0 if the stream is intact, and 1 if not or if COMMAND fails;\n"
	"125 if yescheck fails, 126 if COMMAND cannot be run, and 127 if it is not found.\n"
	"\n"
	"Examples: yescheck -- pv -q\n"
	"          yescheck --trials -- ./relay\n"
	"          yescheck --connect 7001 --listen 9000 -- haproxy -f proxy.cfg\n";

enum { LINE, PATTERN_FILE, BYTES, CHUNK, CONNECT, LISTEN, TRIALS, EMIT, VERIFY, JSON, OPTIONS };

static const struct option options[] = {
	{ "line", required_argument, NULL, LINE },
	{ "pattern-file", required_argument, NULL, PATTERN_FILE },
	{ "bytes", required_argument, NULL, BYTES },
	{ "chunk", required_argument, NULL, CHUNK },
	{ "connect", required_argument, NULL, CONNECT },
	{ "listen", required_argument, NULL, LISTEN },
	{ "trials", optional_argument, NULL, TRIALS },
	{ "emit", no_argument, NULL, EMIT },
	{ "verify", no_argument, NULL, VERIFY },
	{ "json", no_argument, NULL, JSON },
	/* Scripts may abbreviate the older options so, which the newer must not make ambiguous. */
	{ "l", required_argument, NULL, LINE },
	{ "li", required_argument, NULL, LINE },
	{ "c", required_argument, NULL, CHUNK },
	{ "v", no_argument, NULL, 'v' },
	{ "ve", no_argument, NULL, 'v' },
	{ "ver", no_argument, NULL, 'v' },
	HELP_OPTION,
	VERSION_OPTION,
	{}
};

#define BIT(option)	(1U << (option))
#define PATTERNS	(BIT(LINE) | BIT(PATTERN_FILE))
#define SOCKETS		(BIT(CONNECT) | BIT(LISTEN))

static void check_combination(char *const given[], const char *command)
{
	static const unsigned int excludes[OPTIONS] = {
		[CONNECT]	= BIT(CHUNK),
		[TRIALS]	= PATTERNS | BIT(BYTES) | BIT(CHUNK),
		[EMIT]		= PATTERNS | SOCKETS | BIT(TRIALS) | BIT(VERIFY) | BIT(JSON),
		[VERIFY]	= PATTERNS | SOCKETS | BIT(TRIALS),
	};

	for (int option = 0; option < OPTIONS; option++)
		for (int other = 0; other < OPTIONS; other++)
			if (given[option] && given[other] && excludes[option] & BIT(other))
				fail(0, "--%s does not go with --%s", options[option].name,
				     options[other].name);
	if (given[CHUNK] && !command)
		fail(0, "--chunk needs a command");
	if (given[TRIALS] && !command && !given[CONNECT])
		fail(0, "--trials needs a command, or --connect");
	if (given[LISTEN] && !given[CONNECT])
		fail(0, "--listen needs --connect");
	if ((given[EMIT] || given[VERIFY]) && (command || !given[BYTES]))
		fail(0, "--emit and --verify need --bytes, and take no command");
}

struct check_request parse_check_options(int argc, char *argv[])
{
	struct check_request request;
	char *given[OPTIONS] = {};
	int option;

	while ((option = getopt_long(argc, argv, "+", options, NULL)) != -1) {
		if (option >= OPTIONS)
			end_with_option(option, "yescheck", help);
		given[option] = optarg ?: "";
	}
	check_combination(given, argv[optind]);
	request = (struct check_request){
		.length = UNKNOWN_LENGTH, .json = given[JSON], .emit = given[EMIT],
		.verify = given[VERIFY], .trials = given[TRIALS], .connect = given[CONNECT],
		.listen = given[LISTEN], .command = argv + optind,
	};
	if (given[CHUNK])
		request.chunk = parse_size("--chunk", given[CHUNK], 1, 1 << 30);
	if (given[BYTES])
		request.length = parse_size("--bytes", given[BYTES], 0, YESDEV_LENGTH_MAX);

	request.telling = !given[LINE] && !given[PATTERN_FILE] &&
			  (request.command[0] || request.connect || request.emit || request.verify);
	request.pattern = request.telling ?
		make_telling_pattern(given[BYTES] ? request.length : 0) :
		choose_pattern(given[LINE], given[PATTERN_FILE]);
	return request;
}
