// SPDX-License-Identifier: GPL-2.0-only
/* The command line, and the stream that it asks for. */
#include <errno.h>
#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "feed.h"
#include "lib/cli.h"
#include "lib/size.h"

static const char help[] =
	"Usage: yesfeed [OPTION]... [-- COMMAND [ARG]...]\n"
	"Run COMMAND with a stream from /dev/yes on its standard input, or else print\n"
	"the stream. It is an endless run of 'y' lines unless the options change it.\n"
	"\n"
	"  --line TEXT          repeat TEXT and a newline\n"
	"  --pattern-file FILE  repeat the bytes of FILE, 64 KiB at most\n"
	"  --lines N            end after N lines\n"
	"  --bytes SIZE         end after SIZE bytes\n"
	"  --buffer SIZE        put at most SIZE bytes in each pipe buffer\n"
	"  --direct             give COMMAND the device itself, not a pipe; if it\n"
	"                       opens /dev/stdin afresh, it gets 'y' lines\n"
	"  --help               show this help\n"
	"  --version            show the version\n"
	"\n"
	"N and SIZE take K, M, G and T (powers of 1024) or KB, MB, GB and TB (of 1000).\n"
	"The exit status is COMMAND's, or 125 if yesfeed fails, 126 if COMMAND cannot\n"
	"be run, and 127 if it is not found.\n";

struct options {
	char *line, *pattern_file, *lines, *bytes, *buffer;
	bool direct;
	char **command;
};

static struct options parse_options(int argc, char *argv[])
{
	static const struct option options[] = {
		{ "line", required_argument, NULL, 'l' },
		{ "pattern-file", required_argument, NULL, 'p' },
		{ "lines", required_argument, NULL, 'n' },
		{ "bytes", required_argument, NULL, 'c' },
		{ "buffer", required_argument, NULL, 'b' },
		{ "direct", no_argument, NULL, 'd' },
		HELP_OPTION,
		VERSION_OPTION,
		{}
	};
	struct options request = {};

	for (;;) {
		int option = getopt_long(argc, argv, "+", options, NULL);

		switch (option) {
		case -1:
			request.command = argv + optind;
			return request;
		case 'l':
			request.line = optarg;
			break;
		case 'p':
			request.pattern_file = optarg;
			break;
		case 'n':
			request.lines = optarg;
			break;
		case 'c':
			request.bytes = optarg;
			break;
		case 'b':
			request.buffer = optarg;
			break;
		case 'd':
			request.direct = true;
			break;
		default:
			end_with_option(option, "yesfeed", help);
		}
	}
}

static struct line read_pattern(const char *path)
{
	static char bytes[YESDEV_PATTERN_MAX + 1];
	FILE *file = fopen(path, "r");
	size_t size = file ? fread(bytes, 1, sizeof(bytes), file) : 0;

	if (!file || ferror(file))
		fail(errno, "cannot read '%s'", path);
	fclose(file);
	if (!size)
		fail(0, "the pattern in '%s' is empty", path);
	return (struct line){ bytes, size };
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

struct request parse_feed_options(int argc, char *argv[])
{
	struct options given = parse_options(argc, argv);
	struct request request = { .direct = given.direct, .command = given.command };
	struct yesdev_config *config = &request.config;
	bool custom = given.line || given.pattern_file;

	if (given.direct && !given.command[0])
		fail(0, "--direct needs a command");
	if (given.line && given.pattern_file)
		fail(0, "give --line or --pattern-file, not both");
	if (given.lines && given.bytes)
		fail(0, "give --lines or --bytes, not both");

	request.pattern = given.pattern_file ? read_pattern(given.pattern_file) :
					       join_words((char *[]){ given.line, NULL });
	if (request.pattern.size > YESDEV_PATTERN_MAX)
		fail(0, "pattern too long: the limit is %d bytes", YESDEV_PATTERN_MAX);
	if (given.lines || given.bytes) {
		config->flags |= YESDEV_LENGTH;
		config->length = given.lines ?
			length_of_lines(request.pattern, given.lines) :
			parse_size("--bytes", given.bytes, 0, YESDEV_LENGTH_MAX);
	}
	if (given.buffer) {
		config->flags |= YESDEV_BUFFER;
		config->buffer_size = parse_size("--buffer", given.buffer, getpagesize(),
						 custom ? YESDEV_PRIVATE_CACHE_MAX :
							  YESDEV_SHARED_CACHE_MAX);
	}
	return request;
}
