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
	"Feed COMMAND a stream, and check that it prints the same bytes. Report the share\n"
	"that it passed on without a copy, and its speed. With no COMMAND, check that\n"
	"standard input is whole 'y' lines, up to its end or to Ctrl-C.\n"
	"\n"
	"  --bytes SIZE         check SIZE bytes; by default COMMAND is fed for a second\n"
	"  --chunk SIZE         let each read by COMMAND return at most SIZE bytes\n"
	"  --line TEXT          the stream repeats TEXT and a newline\n"
	"  --pattern-file FILE  the stream repeats the bytes of FILE, 64 KiB at most\n"
	"  --seed N             the stream never repeats, and differs for each N\n"
	"  --trials[=NAME,...]  force the paths on which relays go wrong: short writes,\n"
	"                       EAGAIN, EINTR, errors, binary data, long lines and more\n"
	"  --skip NAME,...      leave these trials out\n"
	"  --list               list the names of the trials\n"
	"  --connect [HOST:]PORT  check a TCP proxy, which COMMAND starts if it is given\n"
	"  --listen [HOST:]PORT   act as the server behind the proxy; without this\n"
	"                         option, that server must echo what it receives\n"
	"  --emit               write the stream of --bytes to standard output, and wait\n"
	"                       until a file or disk has stored it\n"
	"  --verify             check that standard input is that stream; a file or disk\n"
	"                       is read from the storage, and not from the page cache\n"
	"  --tap[=NAME]         pass any input on, and say what share came by reference\n"
	"  --json               report in JSON\n"
	"  --help               show this help\n"
	"  --version            show the version\n"
	"\n"
	"SIZE takes K, M, G and T (powers of 1024) or KB, MB, GB and TB (of 1000).\n"
	"\n"
	"The outcome of a trial is one of these:\n"
	"  passed   every byte was correct\n"
	"  gave up  COMMAND exited with an error that the trial provoked, and every byte\n"
	"           that it wrote was correct\n"
	"  noted    it made a choice that sound programs also make; this fails the run\n"
	"           only if --trials names the trial\n"
	"  FAILED   it changed or lost bytes, hid an error, hung or crashed\n"
	"  skipped  the trial could not run, for the reason shown\n"
	"\n"
	"Exit status:\n"
	"  0    the stream is intact, or no trial failed\n"
	"  1    the stream is damaged, COMMAND failed, or a trial failed\n"
	"  125  yescheck itself failed, as when it cannot read or write a disk\n"
	"  126  COMMAND cannot be run\n"
	"  127  COMMAND was not found\n"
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
