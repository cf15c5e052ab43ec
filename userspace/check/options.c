// SPDX-License-Identifier: GPL-2.0-only
/* Parsing the command line, and rejecting options that conflict. */
#include <getopt.h>

#include "lib/cli.h"
#include "lib/pattern.h"
#include "lib/size.h"
#include "request.h"
#include "yesdev.h"

static const char help[] =
	"Usage: yescheck [OPTION]... [-- COMMAND [ARG]...]\n"
	"Feed a stream to COMMAND, and check that it writes the same bytes to standard\n"
	"output. Report its speed, and the share of the bytes that it passed on by\n"
	"reference (zero-copy). With no COMMAND, check that standard input consists of\n"
	"whole 'y' lines, until it ends or you press Ctrl-C.\n"
	"\n"
	"  --bytes SIZE           check SIZE bytes (default: feed COMMAND for a second)\n"
	"  --chunk SIZE           limit each read by COMMAND to at most SIZE bytes\n"
	"  --line TEXT            use a stream that repeats TEXT and a newline\n"
	"  --pattern-file FILE    use a stream that repeats FILE, of at most 64 KiB\n"
	"  --seed N               use a stream that never repeats and differs for each N\n"
	"  --trials[=NAME,...]    run all trials, or those named. Each forces a condition\n"
	"                         that relays often mishandle, such as short writes,\n"
	"                         EAGAIN, EINTR, I/O errors, binary data or long lines\n"
	"  --skip NAME,...        do not run these trials\n"
	"  --list                 list the names of the trials\n"
	"  --connect [HOST:]PORT  check the TCP proxy that listens at this address. If\n"
	"                         COMMAND is given, run it to start the proxy\n"
	"  --listen [HOST:]PORT   act as the server behind the proxy. Without this\n"
	"                         option, that server must echo what it receives\n"
	"  --emit                 write a stream of --bytes bytes to standard output. If\n"
	"                         that is a file or a disk, wait until they are stored\n"
	"  --verify               check that standard input is the stream from --emit.\n"
	"                         For a file or a disk, bypass the page cache\n"
	"  --tap[=NAME]           pass standard input on to standard output, and report\n"
	"                         the share that arrived by reference from /dev/yes\n"
	"  --json                 print the report as JSON\n"
	"  --help                 show this help and exit\n"
	"  --version              show the version and exit\n"
	"\n"
	"SIZE may end in K, M, G or T (powers of 1024), or in KB, MB, GB or TB (powers\n"
	"of 1000).\n"
	"\n"
	"The outcome of a trial is one of these:\n"
	"  passed   every byte was correct\n"
	"  gave up  COMMAND exited with an error that the trial provoked, and every byte\n"
	"           that it wrote was correct\n"
	"  noted    COMMAND made a choice that correct programs also make. This counts\n"
	"           as a failure only if --trials names the trial\n"
	"  FAILED   COMMAND changed or lost bytes, hid an error, hung or crashed\n"
	"  skipped  the trial could not run, for the reason shown\n"
	"\n"
	"Exit status:\n"
	"  0    the stream is intact, or no trial failed\n"
	"  1    the stream is damaged, COMMAND failed, or a trial failed\n"
	"  125  yescheck itself failed, for example on a disk error, and has no verdict\n"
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

/* @values has the argument of each option that was given. @command is NULL if there is none. */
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
				fail(0, "--%s cannot be used with --%s", options[option].name,
				     options[other].name);
	if (values[CHUNK] && !command)
		fail(0, "--chunk needs a command");
	if (values[TRIALS] && !command && !values[CONNECT])
		fail(0, "--trials needs a command, or --connect");
	if (values[SKIP] && !values[TRIALS] && !values[CONNECT])
		fail(0, "--skip needs --trials, or --connect");
	if (values[TAP] && command)
		fail(0, "--tap cannot be used with a command; to name the tap, write --tap=NAME");
	if (values[LISTEN] && !values[CONNECT])
		fail(0, "--listen needs --connect");
	if ((values[EMIT] || values[VERIFY]) && command)
		fail(0, "--emit and --verify cannot be used with a command");
	if ((values[EMIT] || values[VERIFY]) && !values[BYTES])
		fail(0, "--emit and --verify need --bytes");
}

static struct content choose_content(char *const values[], const struct check_request *request)
{
	bool has_pattern = values[LINE] || values[PATTERN_FILE];
	bool has_relay = request->command[0] || request->connect;
	bool is_own_stream = has_relay || request->emit || request->verify;

	if (values[SEED])
		return seeded_content(parse_number("--seed", values[SEED], UNKNOWN - 1));
	if (is_own_stream && !has_pattern)
		return make_letters(values[BYTES] ? request->length : 0);
	/* With neither option, this gives the "y" lines of yes. */
	return repeating_content(choose_pattern(values[LINE], values[PATTERN_FILE]), false);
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
			fail(0, "--%s can be given only once; separate the names with commas",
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
	request.content = choose_content(values, &request);
	return request;
}
