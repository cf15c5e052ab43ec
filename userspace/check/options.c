// SPDX-License-Identifier: GPL-2.0-only
/* The command line. */
#include <getopt.h>

#include "lib/cli.h"
#include "lib/pattern.h"
#include "lib/size.h"
#include "request.h"
#include "yesdev.h"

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
	"  --seed N             the stream never repeats, and differs for each N\n"
	"  --trials[=NAME,...]  force the paths on which relays go wrong: short writes,\n"
	"                       EAGAIN, EINTR, errors, binary data and more\n"
	"  --skip NAME,...      leave these trials out\n"
	"  --list               name every trial\n"
	"  --connect [HOST:]PORT  check a TCP proxy, which COMMAND starts if it is given\n"
	"  --listen [HOST:]PORT   be the server behind it; without this, that is an echo\n"
	"  --emit               write the stream of --bytes to standard output\n"
	"  --verify             check that standard input is that stream\n"
	"  --tap[=NAME]         pass any input on, and say what share came by reference\n"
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

enum {
	LINE, PATTERN_FILE, BYTES, CHUNK, CONNECT, LISTEN, TRIALS, EMIT, VERIFY, JSON, SEED, SKIP,
	TAP, LIST, OPTIONS
};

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
	{ "seed", required_argument, NULL, SEED },
	{ "skip", required_argument, NULL, SKIP },
	{ "tap", optional_argument, NULL, TAP },
	{ "list", no_argument, NULL, LIST },
	HELP_OPTION,
	VERSION_OPTION,
	{}
};

#define BIT(option)	(1U << (option))
#define PATTERNS	(BIT(LINE) | BIT(PATTERN_FILE))
#define SOCKETS		(BIT(CONNECT) | BIT(LISTEN))

static void check_combination(char *const values[], const char *command)
{
	static const unsigned int excludes[OPTIONS] = {
		[CONNECT]	= BIT(CHUNK),
		[TRIALS]	= PATTERNS | BIT(BYTES) | BIT(CHUNK) | BIT(SEED),
		[EMIT]		= PATTERNS | SOCKETS | BIT(TRIALS) | BIT(VERIFY) | BIT(JSON),
		[VERIFY]	= PATTERNS | SOCKETS | BIT(TRIALS),
		[SEED]		= PATTERNS | BIT(CHUNK),
		[TAP]		= ~BIT(TAP),
	};

	for (int option = 0; option < OPTIONS; option++)
		for (int other = 0; other < OPTIONS; other++)
			if (values[option] && values[other] && excludes[option] & BIT(other))
				fail(0, "--%s does not go with --%s", options[option].name,
				     options[other].name);
	if (values[CHUNK] && !command)
		fail(0, "--chunk needs a command");
	if (values[TRIALS] && !command && !values[CONNECT])
		fail(0, "--trials needs a command, or --connect");
	if (values[SKIP] && !values[TRIALS] && !values[CONNECT])
		fail(0, "--skip needs --trials, or --connect");
	if (values[TAP] && command)
		fail(0, "--tap takes no command: put it between two, and name it as --tap=NAME");
	if (values[LISTEN] && !values[CONNECT])
		fail(0, "--listen needs --connect");
	if ((values[EMIT] || values[VERIFY]) && (command || !values[BYTES]))
		fail(0, "--emit and --verify need --bytes, and take no command");
}

struct check_request parse_check_options(int argc, char *argv[])
{
	struct check_request request;
	char *values[OPTIONS] = {};
	int option;

	while ((option = getopt_long(argc, argv, "+", options, NULL)) != -1) {
		if (option >= OPTIONS)
			end_with_option(option, "yescheck", help);
		if (values[option] && (option == TRIALS || option == SKIP))
			fail(0, "give --%s once, with commas between the names",
			     options[option].name);
		values[option] = optarg ?: "";
	}
	check_combination(values, argv[optind]);
	request = (struct check_request){
		.length = UNKNOWN, .json = values[JSON], .emit = values[EMIT],
		.verify = values[VERIFY], .trials = values[TRIALS], .connect = values[CONNECT],
		.listen = values[LISTEN], .skip = values[SKIP], .tap = values[TAP],
		.list = values[LIST], .command = argv + optind,
	};
	if (values[CHUNK])
		request.chunk = parse_size("--chunk", values[CHUNK], 1, 1 << 30);
	if (values[BYTES])
		request.length = parse_size("--bytes", values[BYTES], 0, YESDEV_LENGTH_MAX);

	if (values[SEED])
		request.content = seeded_content(parse_number("--seed", values[SEED], UNKNOWN - 1));
	else if (!values[LINE] && !values[PATTERN_FILE] &&
		 (request.command[0] || request.connect || request.emit || request.verify))
		request.content = make_letters(values[BYTES] ? request.length : 0);
	else
		request.content = repeating_content(choose_pattern(values[LINE],
								   values[PATTERN_FILE]), false);
	return request;
}
