// SPDX-License-Identifier: GPL-2.0-only
/* Seeded command lines for the programs' own code, under ASan and UBSan. See the Makefile. */
#include <getopt.h>
#include <setjmp.h>

#include "harness.h"
#include "mains.h"
#include "support.h"
#include "userspace/size.h"

#define MAX_WORDS	6

enum ending { FAILED = 1, PRINTED, FED };

int failure_status;
static jmp_buf ended;
static struct yesdev_config fed;

/* A program's memory is freed by its exit, and here there is none. */
const char *__asan_default_options(void)
{
	return "detect_leaks=0";
}

void fail(int error, const char *format, ...)
{
	char message[100];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	longjmp(ended, FAILED);
}

void fail_usage(void)
{
	longjmp(ended, FAILED);
}

void print_and_exit(const char *text)
{
	longjmp(ended, PRINTED);
}

void feed_output(int device)
{
	fed = config_of(device);
	close(device);
	longjmp(ended, FED);
}

void feed_command(int device, char *command[])
{
	feed_output(device);
}

void execute(int device, char *command[])
{
	feed_output(device);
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

static enum ending run_main(int (*program)(int argc, char *argv[]), int argc, char *argv[])
{
	int ending = setjmp(ended);

	if (!ending) {
		optind = 0;
		opterr = 0;
		program(argc, argv);
	}
	return ending;
}

/* Returns a bit for each kind of ending that was seen. @last, if any, ends each command line. */
static int fuzz(int (*program)(int argc, char *argv[]), const char *const options[], int count,
		char *last)
{
	static const char *const values[] = { "", "0", "1", "13", "64K", "4096", "1MB", "4E", "--",
					      "18446744073709551616", "/dev/null", "a=/bin/sh" };
	int endings = 0;

	for (int i = rounds(500, 50000); i; i--) {
		char *argv[MAX_WORDS + 3] = { "program" };
		int argc = 1;

		for (int words = random_below(MAX_WORDS + 1); argc <= words; argc++)
			argv[argc] = mutated(argc % 2 ? options[random_below(count)] :
					     values[random_below(ARRAY_SIZE(values))]);
		argv[argc] = last;
		endings |= 1 << run_main(program, argc + !!last, argv);
	}
	return endings;
}

FIXTURE(parsers) {
};

FIXTURE_SETUP(parsers)
{
	seed_random(0);
	/* The first write ends yes. */
	dup2(must(open("/dev/full", O_WRONLY)), STDOUT_FILENO);
}

FIXTURE_TEARDOWN(parsers)
{
}

TEST_F_TIMEOUT(parsers, yes, 600)
{
	static const char *const options[] = { "--help", "--version", "-", "--", "word" };

	EXPECT_EQ(1 << FAILED | 1 << PRINTED, fuzz(yes_main, options, ARRAY_SIZE(options), NULL));
}

TEST_F_TIMEOUT(parsers, yesfeed, 600)
{
	static const char *const options[] = { "--line", "--pattern-file", "--lines", "--bytes",
					       "--buffer", "--direct", "--help" };

	EXPECT_EQ(1 << FAILED | 1 << PRINTED | 1 << FED,
		  fuzz(yesfeed_main, options, ARRAY_SIZE(options), NULL));
}

TEST_F_TIMEOUT(parsers, yesbench, 600)
{
	static const char *const options[] = { "--peer", "--repeats", "--window", "--precision" };

	/* The last word is an error wherever it stands, so nothing is ever measured. */
	EXPECT_TRUE(fuzz(bench_main_main, options, ARRAY_SIZE(options), "--no") & 1 << FAILED);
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
		ASSERT_EQ(FED, run_main(yesfeed_main, 5, argv));
		while (lines)
			lines -= line[length++ % sizeof(line)] != 'a';
		ASSERT_EQ(length, fed.length);
	}
}

TEST_HARNESS_MAIN
