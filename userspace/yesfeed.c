// SPDX-License-Identifier: GPL-2.0-only
/* yesfeed: configure a stream of /dev/yes from the shell, and hand it to a command. */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli.h"
#include "feed.h"
#include "line.h"
#include "size.h"
#include "yesdev.h"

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

struct request {
	char *line, *pattern_file, *lines, *bytes, *buffer;
	bool direct;
	char **command;
};

static struct request parse_options(int argc, char *argv[])
{
	static const struct option options[] = {
		{ "line", required_argument, NULL, 'l' },
		{ "pattern-file", required_argument, NULL, 'p' },
		{ "lines", required_argument, NULL, 'n' },
		{ "bytes", required_argument, NULL, 'c' },
		{ "buffer", required_argument, NULL, 'b' },
		{ "direct", no_argument, NULL, 'd' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'v' },
		{}
	};
	struct request request = {};

	for (;;) {
		switch (getopt_long(argc, argv, "+", options, NULL)) {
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
		case 'h':
			print_and_exit(help);
		case 'v':
			print_and_exit("yesfeed (yesdev) " YESDEV_VERSION "\n");
		default:
			fail_usage();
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

static struct yesdev_config make_config(const struct request *request)
{
	struct yesdev_config config = {};
	size_t full_cache = YESDEV_SHARED_CACHE_MAX;
	struct line pattern;

	if (request->line && request->pattern_file)
		fail(0, "give --line or --pattern-file, not both");
	if (request->lines && request->bytes)
		fail(0, "give --lines or --bytes, not both");

	pattern = request->pattern_file ? read_pattern(request->pattern_file) :
					  join_words((char *[]){ request->line, NULL });
	if (pattern.size > YESDEV_PATTERN_MAX)
		fail(0, "pattern too long: the limit is %d bytes", YESDEV_PATTERN_MAX);
	if (request->line || request->pattern_file) {
		config.flags |= YESDEV_PATTERN;
		config.pattern = (uintptr_t)pattern.bytes;
		config.pattern_size = pattern.size;
		full_cache = YESDEV_PRIVATE_CACHE_MAX;
	}
	if (request->lines || request->bytes) {
		config.flags |= YESDEV_LENGTH;
		config.length = request->lines ?
			length_of_lines(pattern, request->lines) :
			parse_size("--bytes", request->bytes, 0, YESDEV_LENGTH_MAX);
	}
	if (request->buffer) {
		config.flags |= YESDEV_BUFFER;
		config.buffer_size = parse_size("--buffer", request->buffer, getpagesize(),
						full_cache);
	}
	return config;
}

static int open_stream(const struct yesdev_config *config)
{
	int device = open(YESDEV_PATH, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct yesdev_config found = {};

	if (device < 0 && (errno == ENOENT || errno == ENODEV))
		fail(0, "no " YESDEV_PATH ": the module is not loaded (try 'modprobe yesdev')");
	if (device < 0)
		fail(errno, "cannot open " YESDEV_PATH);
	if (ioctl(device, YESDEV_GET_CONFIG, &found) || found.magic != YESDEV_MAGIC)
		fail(0, YESDEV_PATH " is some other file: the module is not loaded");
	if (ioctl(device, YESDEV_SET_CONFIG, config)) {
		if (errno == EPERM)
			fail(0, "patterns are turned off: the module's private_cache_size is 0");
		if (errno == EMSGSIZE)
			fail(0, "pattern too long: the limit is the module's private_cache_size");
		fail(errno, "cannot configure " YESDEV_PATH);
	}

	/* O_NONBLOCK was only in case of a FIFO, and a command may inherit the file. */
	fcntl(device, F_SETFL, 0);
	return device;
}

int main(int argc, char *argv[])
{
	struct yesdev_config config;
	struct request request;
	int device;

	failure_status = 125;
	request = parse_options(argc, argv);
	if (request.direct && !request.command[0])
		fail(0, "--direct needs a command");
	config = make_config(&request);
	device = open_stream(&config);

	if (!request.command[0])
		feed_output(device);
	if (request.direct)
		execute(device, request.command);
	feed_command(device, request.command);
}
