// SPDX-License-Identifier: GPL-2.0-only
/* A stream stops at its exact byte, on every kind of output, with the device and without. */
#include <termios.h>

#include "yes/modes.h"

enum output {
	PIPE,
	SMALL_NONBLOCKING_PIPE,
	PIPE_WITH_BUFFER_OPTION,
	UNIX_STREAM,
	UNIX_PACKETS,
	TCP,
	TERMINAL,
	REGULAR_FILE,
	APPENDED_FILE,
	OUTPUT_COUNT
};

static struct program start_feed(struct pattern pattern, uint64_t length, int output,
				 bool sets_buffer)
{
	int file = must(memfd_create("pattern", 0));
	char path[64], bytes[64];
	char *argv[5] = { "yesfeed", path, bytes, sets_buffer ? "--buffer=64K" : NULL, NULL };
	struct program program;

	must(write(file, pattern.bytes, pattern.size));
	snprintf(path, sizeof(path), "--pattern-file=/proc/self/fd/%d", file);
	snprintf(bytes, sizeof(bytes), "--bytes=%ju", (uintmax_t)length);
	program = start(in_tree("userspace/yesfeed"), argv, output, NULL);
	close(file);
	close(output);
	return program;
}

static void open_terminal(int ends[2])
{
	struct termios mode;

	ends[0] = must(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
	must(unlockpt(ends[0]));
	ends[1] = must(open(ptsname(ends[0]), O_RDWR | O_NOCTTY | O_CLOEXEC));
	must(tcgetattr(ends[1], &mode));
	cfmakeraw(&mode);
	must(tcsetattr(ends[1], TCSANOW, &mode));
}

static void open_file(int ends[2], int flags)
{
	char path[64];

	ends[0] = must(memfd_create("output", MFD_CLOEXEC));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", ends[0]);
	ends[1] = must(open(path, O_WRONLY | O_CLOEXEC | flags));
}

static void open_output(enum output kind, int ends[2])
{
	switch (kind) {
	case SMALL_NONBLOCKING_PIPE:
		make_pipe(ends, PAGE);
		must(fcntl(ends[1], F_SETFL, O_NONBLOCK));
		break;
	case UNIX_STREAM:
		must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
		break;
	case UNIX_PACKETS:
		must(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends));
		break;
	case TCP:
		make_tcp_pair(ends);
		break;
	case TERMINAL:
		open_terminal(ends);
		break;
	case REGULAR_FILE:
		open_file(ends, 0);
		break;
	case APPENDED_FILE:
		open_file(ends, O_APPEND);
		break;
	default:
		make_pipe(ends, 0);
	}
}

/* A terminal whose other side has been closed gives EIO, where anything else gives 0. */
static bool has_ended(enum output kind, int fd)
{
	char byte;
	ssize_t result = read(fd, &byte, 1);

	return kind == TERMINAL ? result < 0 && errno == EIO : result == 0;
}

/* The long timeout is for YESDEV_LONG=1. */
TEST_F_TIMEOUT(yes, random_lengths_and_patterns, 900)
{
	seed_random(0);
	for (int i = rounds(6, 200) * OUTPUT_COUNT; i; i--) {
		enum output kind = i % OUTPUT_COUNT;
		bool is_file = kind == REGULAR_FILE || kind == APPENDED_FILE;
		struct pattern pattern = random_below(4) ?
					 random_pattern(random_size(YESDEV_PATTERN_MAX)) : DEFAULT;
		size_t most = kind == TERMINAL ? 100 * KIB : 6 * MIB;
		size_t length = random_below(2) ? random_size(most) - 1 : random_below(most);
		struct program program;
		int ends[2], spare_writer;

		open_output(kind, ends);
		/* A read that races with a terminal's last write and close can give EIO early. */
		spare_writer = must(fcntl(ends[1], F_DUPFD_CLOEXEC, 0));
		if (kind != TERMINAL)
			must(close(spare_writer));
		program = start_feed(pattern, length, ends[1], kind == PIPE_WITH_BUFFER_OPTION);
		if (is_file)
			ASSERT_EQ(0, finish(program).status);
		ASSERT_TRUE(delivers(ends[0], pattern, 0, length))
			TH_LOG("output %d, %zu bytes of %zu", kind, length, pattern.size);
		if (kind == TERMINAL)
			must(close(spare_writer));
		ASSERT_TRUE(has_ended(kind, ends[0]))
			TH_LOG("output %d, %zu bytes of %zu", kind, length, pattern.size);
		if (!is_file)
			ASSERT_EQ(0, finish(program).status);
		close(ends[0]);
	}
}

TEST_F(yes, length_past_32_bits_is_exact)
{
	const uint64_t length = (5ULL << 30) + 7;

	start_feed(ODD, length, self->pipe[1], false);
	discard(self->pipe[0], length - 100);
	EXPECT_TRUE(delivers(self->pipe[0], ODD, length - 100, 100));
	EXPECT_EQ(0, read(self->pipe[0], &(char){ 0 }, 1));
}

TEST_F(yes, short_stream_arrives_in_one_read)
{
	const struct pattern patterns[] = { DEFAULT, ODD, line_of(40000) };
	static char bytes[64 * KIB];

	for (int i = 0; i < ARRAY_SIZE(patterns); i++) {
		make_pipe(self->pipe, 0);
		start_feed(patterns[i], 60000, self->pipe[1], false);
		EXPECT_EQ(60000, read(self->pipe[0], bytes, sizeof(bytes)));
	}
}

TEST_HARNESS_MAIN
