// SPDX-License-Identifier: GPL-2.0-only
/* Running a command between the two pumps, on pipes or on what a trial has in their place. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/cli.h"
#include "lib/io.h"
#include "lib/tcp.h"
#include "trials.h"

/* It never rings, but with one set, a stop interrupts a read even where there is no handler. */
#define READ_TIMEOUT_SECONDS	3600
#define TCP_BUFFER		(8 << 10)

static int checked(int result, const char *what)
{
	if (result < 0)
		fail(errno, "cannot make %s", what);
	return result;
}

/* Our own memory, where a file is mapped past its end: good bytes, and then EIO for ever. */
static int open_failing_file(const struct pumps *pumps)
{
	size_t size = pumps->length, room = roundup(size, getpagesize());
	int file = checked(memfd_create("stream", MFD_CLOEXEC), "a file");
	int memory = checked(open("/proc/self/mem", O_RDONLY | O_CLOEXEC), "a file that fails");
	char *start = mmap(NULL, 2 * room, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

	checked(start == MAP_FAILED ? -1 : ftruncate(file, room), "a file");
	start += room - size;
	repeat_line(pumps->checker.pattern, start, size);
	checked(lseek(memory, (uintptr_t)start, SEEK_SET) < 0 ? -1 : 0, "a file that fails");
	return memory;
}

int open_failing_device(struct line pattern, uint64_t length)
{
	return open_stream(pattern, (struct yesdev_config){ .flags = YESDEV_LENGTH | YESDEV_ERROR,
							    .length = length, .error = EIO });
}

/* Each of these two sets our end, and returns the command's. */
static int make_input(struct pumps *pumps, enum end kind)
{
	struct timeval timeout = { .tv_sec = READ_TIMEOUT_SECONDS };
	int ends[2] = { -1, -1 };

	if (kind == FAILING_FILE) {
		ends[0] = open_failing_file(pumps);
	} else if (kind == FAILING_DEVICE) {
		ends[0] = open_failing_device(pumps->checker.pattern, pumps->length);
	} else if (kind == TIMED_SOCKET) {
		checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "a socket");
		checked(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout)),
			"a socket");
	} else {
		checked(pipe2(ends, O_CLOEXEC), "a pipe");
	}
	if (kind == WIDE_PIPE)
		grow_pipe(ends[1], PIPE_SLOTS);
	checked(fcntl(ends[0], F_SETFL, kind == NON_BLOCKING_PIPE ? O_NONBLOCK : 0), "the input");
	pumps->input.fd = ends[1];
	return ends[0];
}

static int make_output(struct pumps *pumps, enum end kind)
{
	int ends[2] = { -1, -1 };

	if (kind == FAILING_DEVICE)
		ends[1] = checked(open("/dev/full", O_WRONLY | O_CLOEXEC), "a full output");
	/* With no network, a pipe will have to do. */
	else if (kind != TCP_SOCKET || !make_tcp_pair(ends, TCP_BUFFER))
		checked(pipe2(ends, O_CLOEXEC), "a pipe");
	if (kind == NARROW_PIPE || kind == NON_BLOCKING_PIPE)
		checked(fcntl(ends[1], F_SETPIPE_SZ, getpagesize()), "a pipe of one page");
	else
		grow_pipe(ends[0], PIPE_SLOTS);
	checked(fcntl(ends[1], F_SETFL, kind == NON_BLOCKING_PIPE ? O_NONBLOCK : 0), "the output");
	pumps->output.fd = ends[0];
	return ends[1];
}

struct result check_relay(const struct check_request *request, const struct trial *trial)
{
	struct pumps *pumps = open_pumps(request, trial);
	int input = make_input(pumps, trial ? trial->input : PIPE);
	int output = make_output(pumps, trial ? trial->output : PIPE);
	off_t start = lseek(input, 0, SEEK_CUR);
	struct command command;
	struct result result;

	if (trial)
		preload(pumps);
	start_command(&command, request->command);
	if (!command.pid) {
		if (trial && trial->drain == leave_early)
			signal(SIGPIPE, SIG_IGN);
		/* Its complaints are what the trials are meant to cause. */
		execute(request->command, input, output,
			trial ? open("/dev/null", O_WRONLY | O_CLOEXEC) : -1);
	}
	/* Only an input that fails has a position, which tells whether it was read. */
	if (start < 0)
		close(input);
	close(output);
	if (trial)
		command.stop_signal = 0;
	result = run_pumps(pumps, &command);
	if (trial)
		end_trial(pumps, &command, &result);
	result.unread = start >= 0 && lseek(input, 0, SEEK_CUR) == start;
	return result;
}
