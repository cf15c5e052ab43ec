// SPDX-License-Identifier: GPL-2.0-only
/* Tests yes with each kind of output, and how it exits when that output fails. */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pty.h>
#include <time.h>

#include "modes.h"

static void open_pipe(int ends[2])
{
	make_pipe(ends, 0);
}

static void open_small_pipe(int ends[2])
{
	make_pipe(ends, PAGE);
}

static void open_large_pipe(int ends[2])
{
	make_pipe(ends, MIB);
}

static void open_fifo(int ends[2])
{
	char path[64];

	snprintf(path, sizeof(path), "/tmp/yesdev-fifo-%d", getpid());
	must(mkfifo(path, 0600));
	ends[0] = must(open(path, O_RDWR | O_CLOEXEC));
	ends[1] = must(open(path, O_WRONLY | O_CLOEXEC));
	unlink(path);
}

static void open_unix_stream(int ends[2])
{
	must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
}

static void open_datagram(int ends[2])
{
	must(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends));
}

static void open_seqpacket(int ends[2])
{
	must(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends));
}

static void open_terminal(int ends[2])
{
	struct termios raw = {};

	cfmakeraw(&raw);
	must(openpty(&ends[0], &ends[1], NULL, &raw, NULL));
	must(fcntl(ends[0], F_SETFD, FD_CLOEXEC));
}

/*
 * Checks the first @count bytes for two line sizes, with a blocking and a non-blocking output. When
 * a non-blocking output is full, yes must sleep, and not spin.
 */
static void check_output(struct __test_metadata *_metadata, void (*open_output)(int ends[2]),
			 size_t count, bool datagrams)
{
	const int sizes[] = { 13, 9001 };
	static char packet[64 * KIB];

	for (int i = 0; i < 2 * ARRAY_SIZE(sizes); i++) {
		struct pattern line = line_of(sizes[i / 2]);
		int ends[2], flags = i % 2 ? O_NONBLOCK : 0;
		struct program program;

		open_output(ends);
		must(fcntl(ends[1], F_SETFL, flags));
		program = start_yes(line, ends[1], NULL);
		if (!datagrams)
			EXPECT_TRUE(delivers(ends[0], line, 0, count));
		for (size_t done = 0, got; datagrams && done < count; done += got) {
			got = must(read(ends[0], packet, sizeof(packet)));
			ASSERT_GE(8 * KIB, got);
			ASSERT_TRUE(matches(line, done, packet, got));
		}
		if (flags)
			EXPECT_TRUE(settles(program.pid));
		EXPECT_EQ(flags, fcntl(ends[1], F_GETFL) & O_NONBLOCK);
		kill(program.pid, SIGTERM);
		EXPECT_EQ(128 + SIGTERM, finish(program).status);
	}
}

TEST_F(yes, pipe)
{
	check_output(_metadata, open_pipe, 3 * MIB, false);
}

TEST_F(yes, small_pipe)
{
	check_output(_metadata, open_small_pipe, MIB, false);
}

TEST_F(yes, large_pipe)
{
	check_output(_metadata, open_large_pipe, 3 * MIB, false);
}

TEST_F(yes, fifo)
{
	check_output(_metadata, open_fifo, MIB, false);
}

TEST_F(yes, unix_stream)
{
	check_output(_metadata, open_unix_stream, 3 * MIB, false);
}

static int send_buffer_size(int fd)
{
	socklen_t size = sizeof(int);
	int bytes;

	must(getsockopt(fd, SOL_SOCKET, SO_SNDBUF, &bytes, &size));
	return bytes;
}

TEST(unix_stream_is_enlarged_and_never_shrunk)
{
	int ends[2], before;

	for (int large = 0; large < 2; large++) {
		open_unix_stream(ends);
		if (large)
			setsockopt(ends[1], SOL_SOCKET, SO_SNDBUFFORCE, &(int){ MIB }, sizeof(int));
		before = send_buffer_size(ends[1]);
		ASSERT_TRUE(settles(start_yes(ODD, ends[1], NULL).pid));
		EXPECT_LE(before, send_buffer_size(ends[1]));
		if (before < MIB / 4)
			EXPECT_LT(before, send_buffer_size(ends[1]));
	}
}

TEST_F(yes, tcp)
{
	check_output(_metadata, make_tcp_pair, 3 * MIB, false);
}

TEST(tcp_gets_no_delay_only_with_a_small_send_buffer)
{
	for (int small = 0; small < 2; small++) {
		int ends[2], requested = small ? 16 * KIB : 200 * KIB, granted, no_delay;

		make_tcp_pair(ends);
		must(setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &requested, sizeof(requested)));
		granted = send_buffer_size(ends[1]);
		start_yes(ODD, ends[1], NULL);
		ASSERT_TRUE(delivers(ends[0], ODD, 0, 2 * MIB));
		must(getsockopt(ends[1], IPPROTO_TCP, TCP_NODELAY, &no_delay,
				&(socklen_t){ sizeof(no_delay) }));
		EXPECT_EQ(small, no_delay);
		EXPECT_EQ(granted, send_buffer_size(ends[1]));
	}
}

TEST(first_writes_may_all_be_short)
{
	const int sizes[] = { 37, 49, 57, 61, 4097, 9001 };

	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct pattern line = line_of(sizes[i]);
		int ends[2];

		make_narrow_tcp_pair(ends);
		must(fcntl(ends[1], F_SETFL, O_NONBLOCK));
		ASSERT_TRUE(settles(start_yes(line, ends[1], NULL).pid));
		EXPECT_TRUE(delivers(ends[0], line, 0, 12 * KIB));
	}
}

TEST_F(yes, datagram)
{
	check_output(_metadata, open_datagram, MIB, true);
}

TEST_F(yes, seqpacket)
{
	check_output(_metadata, open_seqpacket, MIB, true);
}

TEST_F(yes, terminal)
{
	check_output(_metadata, open_terminal, 200 * KIB, false);
}

TEST_F(yes, keeps_writing_to_dev_null)
{
	struct program program = start_yes(ODD, must(open("/dev/null", O_WRONLY)), NULL);
	struct timespec used = {};
	clockid_t clock;

	must(-clock_getcpuclockid(program.pid, &clock));
	while (!used.tv_sec && used.tv_nsec < 500000000) {
		usleep(50000);
		ASSERT_EQ(0, waitpid(program.pid, NULL, WNOHANG));
		must(clock_gettime(clock, &used));
	}
}

TEST_F(yes, append_mode_in_mid_stream_resumes_at_the_same_byte)
{
	int ends[2];

	open_unix_stream(ends);
	must(fcntl(ends[1], F_SETFL, O_NONBLOCK));
	start_yes(ODD, ends[1], NULL);
	ASSERT_TRUE(delivers(ends[0], ODD, 0, MIB));
	must(fcntl(ends[1], F_SETFL, O_NONBLOCK | O_APPEND));
	EXPECT_TRUE(delivers(ends[0], ODD, MIB, 8 * MIB));
}

static void check_error(struct __test_metadata *_metadata, struct program program, int error)
{
	struct outcome seen = finish(program);
	char wanted[100];

	/* musl has a different message for EIO. */
	snprintf(wanted, sizeof(wanted), "yes: standard output: %s\n",
		 error == EIO && getenv("YESDEV_MUSL") ? "I/O error" : strerror(error));
	EXPECT_EQ(1, seen.status);
	EXPECT_STREQ(wanted, seen.errors);
}

TEST_F(yes, reports_outputs_that_take_nothing)
{
	check_error(_metadata, start_yes(ODD, must(open("/dev/full", O_WRONLY)), NULL), ENOSPC);
	check_error(_metadata, start_yes(ODD, CLOSED, NULL), EBADF);
	check_error(_metadata, start_yes(ODD, self->pipe[0], NULL), EBADF);
}

/* Starts yes, reads past its first plain writes, and then closes the reading end. */
static struct program start_and_close_reader(struct pattern line, void (*open_output)(int ends[2]))
{
	struct program program;
	int ends[2];

	open_output(ends);
	program = start_yes(line, ends[1], NULL);
	must(delivers(ends[0], line, 0, 200 * KIB) ? 0 : -1);
	must(settles(program.pid) ? 0 : -1);
	close(ends[0]);
	return program;
}

TEST_F(yes, dies_silently_when_the_reader_goes)
{
	struct outcome seen = finish(start_and_close_reader(ODD, open_pipe));

	EXPECT_EQ(128 + SIGPIPE, seen.status);
	EXPECT_STREQ("", seen.errors);
}

/*
 * ksh builds its pipelines from Unix sockets. If the reader closes one with bytes unread, the
 * writer's next call fails with ECONNRESET, and not with EPIPE.
 */
TEST_F(yes, dies_silently_when_the_reader_of_a_unix_socket_goes)
{
	for (int flags = 0; flags <= O_NONBLOCK; flags += O_NONBLOCK) {
		struct program program;
		struct outcome seen;
		int ends[2];

		open_unix_stream(ends);
		must(fcntl(ends[1], F_SETFL, flags));
		/* With the socket full, the first call is still waiting when it is reset. */
		must(setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &(int){ 128 * KIB }, sizeof(int)));
		while (send(ends[1], allocate(PAGE), PAGE, MSG_DONTWAIT) > 0)
			;
		program = start_yes(ODD, ends[1], NULL);
		ASSERT_TRUE(settles(program.pid));
		close(ends[0]);
		seen = finish(program);
		EXPECT_EQ(128 + SIGPIPE, seen.status);
		EXPECT_STREQ("", seen.errors);
	}
}

TEST_F(yes, reports_a_broken_pipe_if_sigpipe_is_ignored)
{
	signal(SIGPIPE, SIG_IGN);
	check_error(_metadata, start_and_close_reader(ODD, open_pipe), EPIPE);
	check_error(_metadata, start_and_close_reader(line_of(9001), open_pipe), EPIPE);
}

TEST_F(yes, reports_a_terminal_that_hangs_up)
{
	check_error(_metadata, start_and_close_reader(ODD, open_terminal), EIO);
}

/* Returns once a TCP connection, which yes writes with @flags, has been reset. */
static struct program reset_connection(int flags)
{
	struct program program;
	int ends[2];

	make_tcp_pair(ends);
	must(fcntl(ends[1], F_SETFL, flags));
	program = start_yes(ODD, ends[1], NULL);
	must(delivers(ends[0], ODD, 0, 200 * KIB) ? 0 : -1);
	/* A close sends a reset only if bytes are unread. */
	must(poll(&(struct pollfd){ ends[0], POLLIN, 0 }, 1, -1));
	/* A splice() that has sent some bytes drops the error, so stop yes between two calls. */
	must(kill(program.pid, SIGSTOP));
	must(waitpid(program.pid, NULL, WUNTRACED));
	close(ends[0]);
	must(poll(&(struct pollfd){ ends[1], 0, 0 }, 1, -1));
	must(kill(program.pid, SIGCONT));
	return program;
}

TEST_F(yes, reports_a_reset_connection)
{
	check_error(_metadata, reset_connection(O_NONBLOCK), ECONNRESET);
	check_error(_metadata, reset_connection(0), ECONNRESET);
}

TEST_HARNESS_MAIN
