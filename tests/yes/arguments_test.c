// SPDX-License-Identifier: GPL-2.0-only
/* Tests how yes handles its arguments, against fixed results and the installed GNU yes. */
#include "modes.h"

#define GNU_YES	"/usr/bin/yes"
#define TRY	"Try 'yes --help' for more information.\n"
#define ARGV(...) ((char *[]){ "yes", __VA_ARGS__, NULL })

/* musl's getopt() words its errors differently, and ignores POSIXLY_CORRECT. */
static bool has_gnu_getopt(void)
{
	return !getenv("YESDEV_MUSL");
}

static void plain_locale(void)
{
	setenv("LC_ALL", "C", 1);
}

static void posixly_correct(void)
{
	plain_locale();
	setenv("POSIXLY_CORRECT", "1", 1);
}

static struct outcome run_our_yes(char *const argv[], void (*setup)(void))
{
	return run(in_tree("userspace/yes"), argv, setup);
}

static bool repeats(char *const argv[], void (*setup)(void), const char *line)
{
	struct outcome seen = run_our_yes(argv, setup);

	return seen.status == 128 + SIGPIPE && !*seen.errors &&
	       matches((struct pattern){ line, strlen(line) }, 0, seen.output,
		       sizeof(seen.output) - 1);
}

TEST_F(yes, joins_its_arguments)
{
	EXPECT_TRUE(repeats(ARGV(NULL), NULL, "y\n"));
	EXPECT_TRUE(repeats(ARGV("--"), NULL, "y\n"));
	EXPECT_TRUE(repeats(ARGV("n"), NULL, "n\n"));
	EXPECT_TRUE(repeats(ARGV("a", "b"), NULL, "a b\n"));
	EXPECT_TRUE(repeats(ARGV("a", "--", "b", "--"), NULL, "a b --\n"));
	EXPECT_TRUE(repeats(ARGV(""), NULL, "\n"));
	EXPECT_TRUE(repeats(ARGV("", ""), NULL, "\x20\n"));
	EXPECT_TRUE(repeats(ARGV("-"), NULL, "-\n"));
	EXPECT_TRUE(repeats(ARGV("\xff\xc3%s%n\\n"), NULL, "\xff\xc3%s%n\\n\n"));
	if (has_gnu_getopt())
		EXPECT_TRUE(repeats(ARGV("a", "-n"), posixly_correct, "a -n\n"));
}

TEST_F(yes, obeys_the_first_option)
{
	const struct {
		char **argv;
		const char *start;
	} cases[] = {
		{ ARGV("--help"), "Usage: yes " },
		{ ARGV("--h"), "Usage: yes " },
		{ ARGV("a", "--hel", "--version", "-n"), "Usage: yes " },
		{ ARGV("--version"), "yes (yesdev) " },
		{ ARGV("a", "--v", "--help"), "yes (yesdev) " },
	};

	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		struct outcome seen = run_our_yes(cases[i].argv, NULL);

		EXPECT_EQ(0, seen.status);
		EXPECT_EQ(0, strncmp(cases[i].start, seen.output, strlen(cases[i].start)));
	}
}

TEST_F(yes, reports_usage_errors)
{
	const struct {
		char **argv;
		const char *errors;
	} cases[] = {
		{ ARGV("-n"), "yes: invalid option -- 'n'\n" TRY },
		{ ARGV("a", "-n", "--help"), "yes: invalid option -- 'n'\n" TRY },
		{ ARGV("--foo"), "yes: unrecognized option '--foo'\n" TRY },
		{ ARGV("--hel=x"), "yes: option '--help' doesn't allow an argument\n" TRY },
	};

	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		struct outcome seen = run_our_yes(cases[i].argv, NULL);

		EXPECT_EQ(1, seen.status);
		EXPECT_STREQ("", seen.output);
		if (has_gnu_getopt())
			EXPECT_STREQ(cases[i].errors, seen.errors);
	}
}

TEST_F(yes, reports_help_that_cannot_be_written)
{
	int full = must(open("/dev/full", O_WRONLY));
	struct outcome seen = finish(start(in_tree("userspace/yes"), ARGV("--help"), full, NULL));

	EXPECT_EQ(1, seen.status);
	EXPECT_STREQ("yes: write error: No space left on device\n", seen.errors);
}

TEST_F(yes, agrees_with_gnu_on_random_arguments)
{
	char *const words[] = { "a", "y", "", " ", "-", "--", "--", "two words", "\xfe\x80", "a\nb",
				"%s", "-n", "-h", "---", "--=", "--x", "--he", "--ver", "--v=1" };

	ASSERT_NE(NULL, strstr(run(GNU_YES, ARGV("--version"), plain_locale).output, "GNU"));
	seed_random(variant->has_device);
	for (int i = 0; i < 40; i++) {
		bool posix = !random_below(4) && has_gnu_getopt();
		void (*setup)(void) = posix ? posixly_correct : plain_locale;
		char *argv[7] = { "yes" };
		struct outcome gnu, seen;
		size_t compared;

		/*
		 * Half of the lists use only the first 11 words, which are not options. Otherwise
		 * few runs would print a stream.
		 */
		for (int word = random_below(6); word; word--)
			argv[word] = words[random_below(i % 2 ? ARRAY_SIZE(words) : 11)];
		gnu = run(GNU_YES, argv, setup);
		seen = run_our_yes(argv, setup);
		ASSERT_EQ(gnu.status, seen.status);
		if (has_gnu_getopt())
			ASSERT_STREQ(gnu.errors, seen.errors);
		/* Only --help and --version succeed. Their texts differ after the first word. */
		compared = gnu.status == 0 ? strlen("Usage") : sizeof(gnu.output);
		ASSERT_EQ(0, strncmp(gnu.output, seen.output, compared));
	}
}

TEST_F(yes, takes_a_line_longer_than_any_pipe)
{
	const size_t word_size = 120001, count = 12;
	struct pattern word = line_of(word_size);
	char *argv[14] = { "yes" }, *line = allocate(count * word_size);
	struct program program;

	for (int i = 0; i < count; i++) {
		argv[i + 1] = strndup(word.bytes, word_size - 1);
		argv[i + 1][0] = 'A' + i;
		sprintf(line + i * word_size, "%s%c", argv[i + 1], i == count - 1 ? '\n' : ' ');
	}
	program = start(in_tree("userspace/yes"), argv, self->pipe[1], NULL);
	EXPECT_TRUE(delivers(self->pipe[0], (struct pattern){ line, count * word_size }, 0,
			     8 * MIB));
	EXPECT_GT(4 * MIB + 2 * count * word_size,
		  process_number(program.pid, "status", "VmHWM:") * KIB);
}

TEST_HARNESS_MAIN
