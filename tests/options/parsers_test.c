// SPDX-License-Identifier: GPL-2.0-only
/* Seeded command lines for the programs' own code, under ASan and UBSan. See the Makefile. */
#include <setjmp.h>

#include "bench/options.h"
#include "check/request.h"
#include "feed/feed.h"
#include "harness.h"
#include "lib/cli.h"
#include "lib/size.h"
#include "shim/shim.h"
#include "support.h"

#define MAX_WORDS	6

enum parse_end { REFUSED = 1, PRINTED, PARSED };

static jmp_buf ended;

void complain(int error, const char *format, ...)
{
	char message[100];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
}

void give_up(void)
{
	longjmp(ended, REFUSED);
}

void *allocated(void *memory)
{
	return memory;
}

void end_with_option(int option, const char *name, const char *help)
{
	longjmp(ended, option == '?' ? REFUSED : PRINTED);
}

/* On the heap, at its exact size, so that ASan sees any step past its end. */
static char *mutated(const char *word)
{
	static const char bytes[] = "0189-+= KMGEikB,%\n\xff";
	size_t size = strlen(word), at = random_below(size + 1);
	const char *rest = word + at + random_below(size - at + 1);
	char *result;

	if (random_below(3))
		return strdup(word);
	must(asprintf(&result, "%.*s%.*s%s", (int)at, word, (int)random_below(2),
		      bytes + random_below(sizeof(bytes) - 1), rest));
	return result;
}

static enum parse_end ending_of(void (*parse)(int argc, char *argv[]), int argc, char *argv[])
{
	int ending = setjmp(ended);

	if (ending)
		return ending;
	optind = 0;
	parse(argc, argv);
	return PARSED;
}

/* Every kind of ending must be seen, or the command lines reach too little. */
static void fuzz(struct __test_metadata *_metadata, void (*parse)(int argc, char *argv[]),
		 const char *const options[], int count)
{
	static const char *const values[] = { "", "0", "1", "13", "64K", "4096", "1MB", "4E", "--",
					      "18446744073709551616", "/dev/null", "a=/bin/sh" };
	int endings = 0;

	for (int i = rounds(500, 50000); i; i--) {
		char *argv[MAX_WORDS + 2] = { "program" };
		int argc = 1;

		for (int words = random_below(MAX_WORDS + 1); argc <= words; argc++)
			argv[argc] = mutated(argc % 2 ? options[random_below(count)] :
					     values[random_below(ARRAY_SIZE(values))]);
		endings |= 1 << ending_of(parse, argc, argv);
	}
	EXPECT_EQ(1 << REFUSED | 1 << PRINTED | 1 << PARSED, endings);
}

FIXTURE(parsers) {
};

FIXTURE_SETUP(parsers)
{
	seed_random(0);
	opterr = 0;
	/* A file named - is standard input. */
	must(-!freopen("/dev/null", "r", stdin));
}

FIXTURE_TEARDOWN(parsers)
{
}

static void parse_yes(int argc, char *argv[])
{
	struct line line = parse_yes_options(argc, argv);

	must(-(line.bytes[line.size - 1] != '\n'));
}

TEST_F_TIMEOUT(parsers, yes, 600)
{
	static const char *const options[] = { "--help", "--version", "-", "--", "word" };

	fuzz(_metadata, parse_yes, options, ARRAY_SIZE(options));
}

static void parse_yesfeed(int argc, char *argv[])
{
	struct request request = parse_feed_options(argc, argv);

	must(-(!request.pattern.size || request.config.length > YESDEV_LENGTH_MAX));
}

TEST_F_TIMEOUT(parsers, yesfeed, 600)
{
	static const char *const options[] = {
		"--line", "--pattern-file", "--lines", "--bytes", "--buffer", "--direct", "--help",
		"--answer", "--when", "--tty", "--keys", "--rules", "--yes", "--pipe", "--timeout",
		"--no", "--defaults", "--optional", "--unprompted",
	};

	fuzz(_metadata, parse_yesfeed, options, ARRAY_SIZE(options));
}

static void parse_yescheck(int argc, char *argv[])
{
	struct content content = parse_check_options(argc, argv).content;

	must(-(!content.pattern.size == (content.seed == UNKNOWN)));
}

TEST_F_TIMEOUT(parsers, yescheck, 600)
{
	static const char *const options[] = { "--line", "--pattern-file", "--bytes", "--chunk",
					       "--json", "--help", "--trials", "--connect",
					       "--emit", "--seed", "--skip", "--tap" };

	fuzz(_metadata, parse_yescheck, options, ARRAY_SIZE(options));
}

static void parse_yesbench(int argc, char *argv[])
{
	struct settings chosen = parse_bench_options(argc, argv).settings;

	must(-(chosen.repeats < 1 || chosen.repeats > 400 || chosen.window < 0.01 ||
	       chosen.window > 60 || chosen.precision > 1));
}

TEST_F_TIMEOUT(parsers, yesbench, 600)
{
	static const char *const options[] = { "--peer", "--repeats", "--window", "--precision",
					       "--rows", "--help" };

	fuzz(_metadata, parse_yesbench, options, ARRAY_SIZE(options));
}

TEST_F_TIMEOUT(parsers, sizes_have_their_exact_value_or_fail, 600)
{
	static const char *const suffixes[] = { "", "iB", "B" };

	for (int i = rounds(2000, 200000); i; i--) {
		uint64_t number = random_below(UINT64_MAX) >> random_below(64), unit = 1;
		int power = random_below(7), suffix = power ? random_below(3) : 0;
		char *text;

		must(asprintf(&text, "%ju%.*s%s", (uintmax_t)number, !!power, &" KMGTPE"[power],
			      suffixes[suffix]));
		while (power--)
			unit *= suffix == 2 ? 1000 : 1024;
		if (setjmp(ended)) {
			ASSERT_GT(number, UINT64_MAX / unit);
		} else {
			ASSERT_EQ(number * unit, parse_size("", text, 0, UINT64_MAX));
			ASSERT_LE(number, UINT64_MAX / unit);
		}
		free(text);
	}
}

TEST_F_TIMEOUT(parsers, lines_end_after_a_newline_of_the_pattern, 600)
{
	for (int i = rounds(200, 20000); i; i--) {
		char line[] = "........", count[12];
		char *argv[6] = { "", "--line", line, "--lines", count, NULL };
		int lines = random_below(100), length = 0;

		for (int at = 0; line[at]; at++)
			line[at] = random_below(3) ? 'a' : '\n';
		snprintf(count, sizeof(count), "%d", lines);
		while (lines)
			lines -= line[length++ % sizeof(line)] != 'a';
		optind = 0;
		ASSERT_EQ(0, setjmp(ended));
		ASSERT_EQ(length, parse_feed_options(5, argv).config.length);
	}
}

TEST_HARNESS_MAIN
