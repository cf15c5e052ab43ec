// SPDX-License-Identifier: GPL-2.0-only
/* The command line, and the stream or the answers that it asks for. */
#include <getopt.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "feed.h"
#include "lib/cli.h"
#include "lib/pattern.h"
#include "lib/size.h"

static const char help[] =
	"Usage: yesfeed [OPTION]... [-- COMMAND [ARG]...]\n"
	"Run COMMAND with a stream on its standard input, or else print the stream.\n"
	"It is an endless run of 'y' lines unless the options change it.\n"
	"\n"
	"  --line TEXT          repeat TEXT and a newline\n"
	"  --pattern-file FILE  repeat the bytes of FILE, 64 KiB at most; - is stdin\n"
	"  --lines N            end after N lines\n"
	"\n"
	"To answer questions one at a time, on a terminal:\n"
	"  --no                 decline the other questions that take yes or no\n"
	"  --yes                agree to the other questions that take yes or no\n"
	"  --defaults           press Enter at the other questions\n"
	"  --answer TEXT        the next answer, used once; repeat it for more\n"
	"  --when TEXT=ANSWER   the answer to any prompt that shows TEXT; in a menu\n"
	"  --when 'TEXT => ANSWER'   or a dialog, ANSWER is the name of a choice;\n"
	"                       in 'A ... B', A may be above the prompt; * stands\n"
	"                       for any part of a name\n"
	"  --keys TEXT=KEYS     press these keys: Up, Down, Left, Right, Space, Enter,\n"
	"                       Tab, Escape, Backspace, Delete, Home, End, PageUp,\n"
	"                       PageDown, Ctrl-A to Ctrl-Z, or any one character\n"
	"  --rules FILE         rules like --when's, one a line, as TEXT => ANSWER\n"
	"  --optional           allow the rules after this option to go unused\n"
	"  --unprompted         answer even if the screen shows no question\n"
	"  --tty                type the lines; with no line, rule or answer, --yes\n"
	"  --strict             imply no --yes, and fail if a rule or answer is unused\n"
	"  --timeout SECONDS    stop, and show the screen, after so long with no output\n"
	"  --trace              show each question and its answer on standard error\n"
	"Any line but 'y' or 'yes' implies --tty too. A question with no answer ends\n"
	"COMMAND. If a rule that declines goes unused and another question gets a yes,\n"
	"the exit status is 125.\n"
	"\n"
	"Without a terminal:\n"
	"  --pipe               use a pipe, whatever the lines are\n"
	"  --bytes SIZE         end after SIZE bytes\n"
	"  --buffer SIZE        put at most SIZE bytes in each pipe buffer\n"
	"  --direct             give COMMAND /dev/yes itself, not a pipe; if it\n"
	"                       opens /dev/stdin afresh, it gets 'y' lines\n"
	"  --error NAME         with --direct: end in this error, such as EIO\n"
	"\n"
	"  --help               show this help\n"
	"  --version            show the version\n"
	"\n"
	"N and SIZE take K, M, G and T (powers of 1024) or KB, MB, GB and TB (of 1000).\n"
	"The exit status is COMMAND's, or 125 if yesfeed fails or has no answer, 126 if\n"
	"COMMAND cannot be run, and 127 if it is not found.\n"
	"\n"
	"Name what gets a yes, and add --no, so that a misspelt rule does no harm:\n"
	"  yesfeed --when '*.tmp=y' --no -- rm -i *\n";

/* Those before ANSWER take one value. */
enum {
	ONE_LINE, PATTERN_FILE, LINES, BYTES, BUFFER, ERROR, TIMEOUT,
	ANSWER, WHEN, KEYS, RULES, OPTIONAL, YES, NO, DEFAULTS, UNPROMPTED, STRICT, TRACE, TTY,
	PIPE, DIRECT
};

static const struct option options[] = {
	[ONE_LINE]	= { "line", required_argument, NULL, ONE_LINE },
	[PATTERN_FILE]	= { "pattern-file", required_argument, NULL, PATTERN_FILE },
	[LINES]		= { "lines", required_argument, NULL, LINES },
	[BYTES]		= { "bytes", required_argument, NULL, BYTES },
	[BUFFER]	= { "buffer", required_argument, NULL, BUFFER },
	[ERROR]		= { "error", required_argument, NULL, ERROR },
	[TIMEOUT]	= { "timeout", required_argument, NULL, TIMEOUT },
	[ANSWER]	= { "answer", required_argument, NULL, ANSWER },
	[WHEN]		= { "when", required_argument, NULL, WHEN },
	[KEYS]		= { "keys", required_argument, NULL, KEYS },
	[RULES]		= { "rules", required_argument, NULL, RULES },
	[OPTIONAL]	= { "optional", no_argument, NULL, OPTIONAL },
	[YES]		= { "yes", no_argument, NULL, YES },
	[NO]		= { "no", no_argument, NULL, NO },
	[DEFAULTS]	= { "defaults", no_argument, NULL, DEFAULTS },
	[UNPROMPTED]	= { "unprompted", no_argument, NULL, UNPROMPTED },
	[STRICT]	= { "strict", no_argument, NULL, STRICT },
	[TRACE]		= { "trace", no_argument, NULL, TRACE },
	[TTY]		= { "tty", no_argument, NULL, TTY },
	[PIPE]		= { "pipe", no_argument, NULL, PIPE },
	[DIRECT]	= { "direct", no_argument, NULL, DIRECT },
	HELP_OPTION,
	VERSION_OPTION,
	{}
};

static void read_options(int argc, char *argv[], struct request *request, char *values[])
{
	int option;

	while ((option = getopt_long(argc, argv, "+", options, NULL)) != -1) {
		if (option > DIRECT)
			end_with_option(option, "yesfeed", help);
		if (option < ANSWER && values[option])
			complain(0, "warning: only the last --%s counts%s", options[option].name,
				 option == ONE_LINE ? "; for answers in order, use --answer" : "");
		values[option] = optarg ?: "";
		if (option == ANSWER)
			add_answer(&request->answers, optarg);
		else if (option == WHEN)
			add_rule(&request->answers, optarg);
		else if (option == KEYS)
			add_keys(&request->answers, optarg);
		else if (option == RULES)
			add_rules(&request->answers, optarg);
		else if (option == OPTIONAL)
			request->answers.rules.optional = true;
		request->tty |= option >= TIMEOUT && option <= TTY;
	}
	request->trace = values[TRACE];
	request->direct = values[DIRECT];
	request->command = argv + optind;
}

/* Where the stream's line number @lines ends. A pattern may hold any number of lines. */
static uint64_t length_of_lines(struct line pattern, const char *lines)
{
	uint64_t count = parse_size("--lines", lines, 0, YESDEV_LENGTH_MAX), length;
	size_t newlines = 0, tail = 0;

	for (size_t i = 0; i < pattern.size; i++)
		newlines += pattern.bytes[i] == '\n';
	if (!newlines)
		fail(0, "--lines needs a newline in the pattern; use --bytes");
	if (!count--)
		return 0;

	for (size_t left = count % newlines + 1; left; tail++)
		left -= pattern.bytes[tail] == '\n';
	if (__builtin_mul_overflow(count / newlines, pattern.size, &length) ||
	    length > YESDEV_LENGTH_MAX - tail)
		fail(0, "bad size '%s' for --lines: a stream has 2^62 bytes at most", lines);
	return length + tail;
}

static void plan_stream(struct request *request, char *values[])
{
	struct yesdev_config *config = &request->config;
	bool custom = values[ONE_LINE] || values[PATTERN_FILE];

	if (values[LINES] || values[BYTES]) {
		config->flags |= YESDEV_LENGTH;
		config->length = values[LINES] ?
			length_of_lines(request->pattern, values[LINES]) :
			parse_size("--bytes", values[BYTES], 0, YESDEV_LENGTH_MAX);
	}
	if (values[ERROR]) {
		config->flags |= YESDEV_ERROR;
		config->error = parse_error(values[ERROR]);
	}
	if (values[BUFFER]) {
		config->flags |= YESDEV_BUFFER;
		config->buffer_size = parse_size("--buffer", values[BUFFER], getpagesize(),
						 custom ? YESDEV_PRIVATE_CACHE_MAX :
							  YESDEV_SHARED_CACHE_MAX);
	}
}

static void plan_answers(struct request *request, char *values[])
{
	struct answers *answers = &request->answers;
	const struct rules *rules = &answers->rules;
	bool has_lines = values[ONE_LINE] || values[PATTERN_FILE];
	char *end;

	if (values[YES] && values[NO])
		fail(0, "give --yes or --no, not both");
	if (values[DEFAULTS] && has_lines)
		fail(0, "--defaults does not go with --line or --pattern-file");
	if (rules->optional && !(rules->count && rules->end[-1].optional))
		fail(0, "--optional applies to the rules after it, and there are none");
	if (has_lines)
		add_lines(request, values[PATTERN_FILE]);
	answers->no = values[NO];
	answers->defaults = values[DEFAULTS];
	answers->unprompted = values[UNPROMPTED];
	answers->strict = values[STRICT];
	answers->yes = values[YES] || !(answers->no || answers->defaults || answers->strict ||
				       rules->count || answers->once.count || has_lines);
	if (values[TIMEOUT])
		request->timeout = strtod(values[TIMEOUT], &end);
	if (values[TIMEOUT] && (*end || !(request->timeout > 0)))
		fail(0, "bad time '%s' for --timeout: give seconds, such as 30 or 0.5",
		     values[TIMEOUT]);
	answers->limited = values[LINES];
	if (values[LINES])
		answers->limit = parse_size("--lines", values[LINES], 0, YESDEV_LENGTH_MAX);
}

struct request parse_feed_options(int argc, char *argv[])
{
	struct request request = {};
	char *values[DIRECT + 1] = {};
	bool wants_a_pipe;

	/* This gives the widths and cases of characters, whatever the user's locale. */
	setlocale(LC_CTYPE, "C.UTF-8");
	read_options(argc, argv, &request, values);
	wants_a_pipe = values[PIPE] || values[DIRECT] || values[BYTES] || values[BUFFER];
	if (request.tty && wants_a_pipe)
		fail(0, "--pipe, --bytes, --buffer and --direct do not go with %s",
		     "--tty, --yes, --no, --answer or --when");
	if (request.tty && !request.command[0])
		fail(0, "--tty, --yes, --no, --answer and --when need a command");
	if (request.direct && !request.command[0])
		fail(0, "--direct needs a command");
	if (values[ERROR] && !(request.direct && (values[LINES] || values[BYTES])))
		fail(0, "--error needs --direct, and --bytes or --lines");
	if (values[LINES] && values[BYTES])
		fail(0, "give --lines or --bytes, not both");

	request.pattern = choose_pattern(values[ONE_LINE], values[PATTERN_FILE]);
	/* Some programs ask nothing on a pipe, and go ahead with what the user would refuse. */
	request.tty_for_lines = !request.tty && !wants_a_pipe && request.command[0] &&
				!has_only_yes(request.pattern);
	request.tty |= request.tty_for_lines;
	if (request.tty)
		plan_answers(&request, values);
	else
		plan_stream(&request, values);
	return request;
}
