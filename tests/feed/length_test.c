// SPDX-License-Identifier: GPL-2.0-only
/* A stream stops at its exact byte, on every kind of output, with the device and without. */
#include <termios.h>

#include "yes/modes.h"

enum { PIPE, NARROW_PIPE, SIZED_PIPE, UNIX, TCP, PACKETS, TERMINAL, FILE_, APPENDED, OUTPUTS };

static struct program start_feed(struct pattern pattern, uint64_t length, int output, bool sized)
{
	int file = must(memfd_create("pattern", 0));
	char path[64], bytes[64];
	char *argv[5] = { "yesfeed", path, bytes, sized ? "--buffer=64K" : NULL, NULL };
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

static void open_output(int kind, int ends[2])
{
	char path[64];

	if (kind <= SIZED_PIPE) {
		make_pipe(ends, kind == NARROW_PIPE ? PAGE : 0);
		must(fcntl(ends[1], F_SETFL, kind == NARROW_PIPE ? O_NONBLOCK : 0));
	} else if (kind == TCP) {
		make_tcp_pair(ends);
	} else if (kind == TERMINAL) {
		open_terminal(ends);
	} else if (kind < FILE_) {
		int type = kind == UNIX ? SOCK_STREAM : SOCK_SEQPACKET;

		must(socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends));
	} else {
		ends[0] = must(memfd_create("output", MFD_CLOEXEC));
		snprintf(path, sizeof(path), "/proc/self/fd/%d", ends[0]);
		ends[1] = must(open(path, O_WRONLY | O_CLOEXEC | (kind == APPENDED) * O_APPEND));
	}
}

TEST_F_TIMEOUT(yes, random_lengths_and_patterns, 900)
{
	seed_random(0);
	for (int i = rounds(6, 200) * OUTPUTS; i; i--) {
		int kind = i % OUTPUTS, ends[2], slave;
		struct pattern pattern = random_below(4) ?
					 random_pattern(random_size(YESDEV_PATTERN_MAX)) : DEFAULT;
		size_t most = kind == TERMINAL ? 100 * KIB : 6 * MIB;
		size_t length = random_below(2) ? random_size(most) - 1 : random_below(most);
		struct program program;
		char byte;

		open_output(kind, ends);
		/* A read that races with a terminal's last write and close can give EIO early. */
		slave = kind == TERMINAL ? must(fcntl(ends[1], F_DUPFD_CLOEXEC, 0)) : -1;
		program = start_feed(pattern, length, ends[1], kind == SIZED_PIPE);
		if (kind >= FILE_)
			ASSERT_EQ(0, finish(program).status);
		ASSERT_TRUE(delivers(ends[0], pattern, 0, length))
			TH_LOG("output %d, %zu bytes of %zu", kind, length, pattern.size);
		close(slave);
		ASSERT_GE(0, read(ends[0], &byte, 1))
			TH_LOG("output %d, %zu bytes of %zu", kind, length, pattern.size);
		if (kind < FILE_)
			ASSERT_EQ(0, finish(program).status);
		close(ends[0]);
	}
}

TEST_F(yes, length_past_32_bits_goes_by_reference)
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
