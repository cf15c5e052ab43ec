// SPDX-License-Identifier: GPL-2.0-only
/* Parses the command line into a request for a stream, or for a dialogue on a terminal. */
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
	"Run COMMAND with a stream of lines on its standard input, or answer its\n"
	"questions on a terminal. Without COMMAND, write the stream to standard output.\n"
	"By default the stream repeats the line 'y' for ever.\n"
	"\n"
	"  --line TEXT          repeat TEXT, followed by a newline\n"
	"  --pattern-file FILE  repeat the contents of FILE, which may be up to 64 KiB;\n"
	"                       if FILE is -, read standard input\n"
	"  --lines N            end the stream after N lines, or give at most N answers\n"
	"\n"
	"These options give COMMAND a terminal, and answer one question at a time:\n"
	"  --when TEXT=ANSWER   give ANSWER to any prompt that contains TEXT; in a menu\n"
	"                       or a dialog, ANSWER is the name of a choice\n"
	"  --when 'TEXT => ANSWER'\n"
	"                       the same, but TEXT may contain an equals sign\n"
	"  --keys TEXT=KEYS     press KEYS at any prompt that contains TEXT; each key is\n"
	"                       a character, or Up, Down, Left, Right, Space, Enter,\n"
	"                       Tab, Escape, Backspace, Delete, Home, End, PageUp,\n"
	"                       PageDown, or one of Ctrl-A to Ctrl-Z\n"
	"  --rules FILE         read rules from FILE, one 'TEXT => ANSWER' on each line\n"
	"  --optional           allow the rules after this option to go unused\n"
	"  --answer TEXT        give TEXT to the next question that no rule matches;\n"
	"                       repeat the option to give several answers in order\n"
	"  --no                 answer no to the remaining yes-or-no questions\n"
	"  --yes                answer yes to the remaining yes-or-no questions\n"
	"  --defaults           press Enter at the remaining questions\n"
	"  --tty                type the stream's lines as answers; if no line, rule or\n"
	"                       answer is given, this is the same as --yes\n"
	"  --unprompted         answer even if the screen shows no question\n"
	"  --strict             fail if a rule or an --answer goes unused, and never\n"
	"                       assume --yes\n"
	"  --timeout SECONDS    kill COMMAND and show its screen if it prints nothing\n"
	"                       for SECONDS\n"
	"  --trace              print each question and its answer on standard error\n"
	"\n"
	"In a rule's TEXT, '*' matches any part of a name and '...' matches any text.\n"
	"The part before '...' may be above the prompt. A line other than 'y' or 'yes'\n"
	"also gives COMMAND a terminal. If a question has no answer, COMMAND is killed.\n"
	"\n"
	"These options do not use a terminal:\n"
	"  --pipe               use a pipe, whatever the lines are\n"
	"  --bytes SIZE         end the stream after SIZE bytes\n"
	"  --buffer SIZE        put at most SIZE bytes in each pipe buffer\n"
	"  --direct             give COMMAND /dev/yes itself instead of a pipe; if it\n"
	"                       reopens /dev/stdin, it reads the default 'y' lines\n"
	"  --error NAME         with --direct, end the stream with an error such as EIO\n"
	"\n"
	"  --help               show this help\n"
	"  --version            show the version\n"
	"\n"
	"N and SIZE may end in K, M, G or T for powers of 1024, or in KB, MB, GB or TB\n"
	"for powers of 1000.\n"
	"\n"
	"The exit status is that of COMMAND, or one of these:\n"
	"  125  yesfeed failed or could not answer a question, or a rule that declines\n"
	"       went unused while another question got a yes\n"
	"  126  COMMAND could not be run\n"
	"  127  COMMAND was not found\n"
	"\n"
	"The safest way is to name what gets a yes, and add --no. A rule matches any\n"
	"words of the prompt, so write a file's name with the quotes that it is shown in,\n"
	"and all that is between them, including any folder. cp and mv show the\n"
	"destination, such as 'dst/a.txt', so a rule for the source matches nothing.\n"
	"  yesfeed --when \"'a.txt'=y\" --when '*.tmp=y' --no -- rm -i *\n";

enum {
	ONE_LINE, PATTERN_FILE, LINES, BYTES, BUFFER, ERROR, TIMEOUT,
	ANSWER, WHEN, KEYS, RULES, OPTIONAL, YES, NO, DEFAULTS, UNPROMPTED, STRICT, TRACE, TTY,
	PIPE, DIRECT, OPTION_COUNT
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

/* Every option about questions gives the command a terminal. */
static bool needs_terminal(int option)
{
	switch (option) {
	case TIMEOUT:
	case ANSWER:
	case WHEN:
	case KEYS:
	case RULES:
	case OPTIONAL:
	case YES:
	case NO:
	case DEFAULTS:
	case UNPROMPTED:
	case STRICT:
	case TRACE:
	case TTY:
		return true;
	default:
		return false;
	}
}

/* Whether a second use of the option discards the value of the first. */
static bool replaces_value(int option)
{
	return options[option].has_arg && option != ANSWER && option != WHEN && option != KEYS &&
	       option != RULES;
}

/* Stores each option's last argument in @values, or "" if it takes none. */
static void read_options(int argc, char *argv[], struct request *request, char *values[])
{
	int option;

	while ((option = getopt_long(argc, argv, "+", options, NULL)) != -1) {
		/* --help, --version and errors are returned as characters. */
		if (option >= OPTION_COUNT)
			end_with_option(option, "yesfeed", help);
		if (values[option] && replaces_value(option))
			complain(0, "warning: only the last --%s is used%s", options[option].name,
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
		if (needs_terminal(option))
			request->tty = true;
	}
	request->trace = values[TRACE];
	request->direct = values[DIRECT];
	request->command = argv + optind;
}

/* Returns the size in bytes of the stream's first @lines lines. A pattern may contain several. */
static uint64_t length_of_lines(struct line pattern, const char *lines)
{
	uint64_t count = parse_size("--lines", lines, 0, YESDEV_LENGTH_MAX), repeats, length;
	size_t newlines = 0, tail = 0;

	for (size_t i = 0; i < pattern.size; i++)
		if (pattern.bytes[i] == '\n')
			newlines++;
	if (!newlines)
		fail(0, "--lines needs a newline in the pattern; use --bytes");
	if (!count)
		return 0;

	/* The stream is some whole copies of the pattern, and a tail that ends in a newline. */
	repeats = (count - 1) / newlines;
	for (size_t left = count - repeats * newlines; left; tail++)
		if (pattern.bytes[tail] == '\n')
			left--;
	if (__builtin_mul_overflow(repeats, pattern.size, &length) ||
	    length > YESDEV_LENGTH_MAX - tail)
		fail(0, "bad size '%s' for --lines: a stream has 2^62 bytes at most", lines);
	return length + tail;
}

static double parse_timeout(const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	/* The comparison is negated so that it also rejects NaN. */
	if (*end || !(seconds > 0))
		fail(0, "invalid time '%s' for --timeout: give seconds, such as 30 or 0.5", text);
	return seconds;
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
	bool has_answers = has_lines || values[NO] || values[DEFAULTS] || rules->count ||
			   answers->once.count;

	if (values[YES] && values[NO])
		fail(0, "give --yes or --no, not both");
	if (values[DEFAULTS] && has_lines)
		fail(0, "--defaults cannot be combined with --line or --pattern-file");
	if (rules->optional && !(rules->count && rules->end[-1].optional))
		fail(0, "--optional applies to the rules after it, and there are none");
	if (has_lines)
		add_lines(request, values[PATTERN_FILE]);
	answers->no = values[NO];
	answers->defaults = values[DEFAULTS];
	answers->unprompted = values[UNPROMPTED];
	answers->strict = values[STRICT];
	answers->yes = values[YES] || (!has_answers && !answers->strict);
	if (values[TIMEOUT])
		request->timeout = parse_timeout(values[TIMEOUT]);
	answers->limited = values[LINES];
	if (values[LINES])
		answers->limit = parse_size("--lines", values[LINES], 0, YESDEV_LENGTH_MAX);
}

struct request parse_feed_options(int argc, char *argv[])
{
	struct request request = {};
	char *values[OPTION_COUNT] = {};
	bool wants_a_pipe;

	/*
	 * Take the widths and cases of characters from UTF-8, whatever the user's locale is. If
	 * the system lacks this locale, yesfeed still works, but knows only the letters of ASCII.
	 */
	setlocale(LC_CTYPE, "C.UTF-8");
	read_options(argc, argv, &request, values);
	wants_a_pipe = values[PIPE] || values[DIRECT] || values[BYTES] || values[BUFFER];
	if (request.tty && wants_a_pipe)
		fail(0, "--pipe, --bytes, --buffer and --direct cannot be combined with %s",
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
	if (request.tty_for_lines)
		request.tty = true;
	if (request.tty)
		plan_answers(&request, values);
	else
		plan_stream(&request, values);
	return request;
}
