// SPDX-License-Identifier: GPL-2.0-only
/* Running a command on pipes, or on what a trial has in their place. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/cli.h"
#include "lib/device.h"
#include "lib/io.h"
#include "lib/tcp.h"
#include "link.h"
#include "pace.h"

/* With a timeout set, a stop interrupts a read even where there is no handler. */
#define READ_TIMEOUT_SECONDS	3600
#define TCP_BUFFER		(8 << 10)

static int checked(int result, const char *what)
{
	if (result < 0)
		fail(errno, "cannot make %s", what);
	return result;
}

/* A read of our own memory, where a file is mapped past its end, gives bytes and then EIO. */
static int open_failing_file(const struct transfer *transfer)
{
	size_t size = transfer->length, room = roundup(size, getpagesize());
	int file = checked(memfd_create("stream", MFD_CLOEXEC), "a file");
	int memory = checked(open("/proc/self/mem", O_RDONLY | O_CLOEXEC), "a file that fails");
	char *start = mmap(NULL, 2 * room, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

	checked(start == MAP_FAILED ? -1 : ftruncate(file, room), "a file");
	start += room - size;
	repeat_line(transfer->checker.content.pattern, start, size);
	checked(lseek(memory, (uintptr_t)start, SEEK_SET) < 0 ? -1 : 0, "a file that fails");
	return memory;
}

int open_failing_device(struct line pattern, uint64_t length)
{
	struct yesdev_config config = { .flags = YESDEV_LENGTH | YESDEV_ERROR, .length = length,
					.error = EIO };
	int device = open_stream(pattern, config);

	if (device < 0 && is_out_of_resources(errno))
		fail(errno, "cannot open %s", YESDEV_PATH);
	return device;
}

static void make_socket_output(int ends[2])
{
	if (make_tcp_pair(ends, TCP_BUFFER))
		return;
	if (is_out_of_resources(errno))
		fail(errno, "cannot make a socket");
	/* With no network, a pipe will have to do. */
	checked(pipe2(ends, O_CLOEXEC), "a pipe");
}

/* Each of these two sets our end, and returns the command's. */
static int make_input(struct transfer *transfer, enum end kind)
{
	struct timeval timeout = { .tv_sec = READ_TIMEOUT_SECONDS };
	int ends[2] = { -1, -1 };

	if (kind == FAILING_FILE) {
		ends[0] = open_failing_file(transfer);
	} else if (kind == FAILING_DEVICE) {
		ends[0] = open_failing_device(transfer->checker.content.pattern,
					      transfer->length);
		checked(ends[0], "an input that fails");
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
	transfer->input.fd = ends[1];
	return ends[0];
}

static int make_output(struct transfer *transfer, enum end kind)
{
	int ends[2] = { -1, -1 };

	if (kind == FAILING_DEVICE)
		ends[1] = checked(open("/dev/full", O_WRONLY | O_CLOEXEC), "a full output");
	else if (kind == REGULAR_FILE || kind == FAILING_FILE)
		ends[1] = checked(memfd_create("output", MFD_CLOEXEC), "a file");
	else if (kind == TCP_SOCKET)
		make_socket_output(ends);
	else
		checked(pipe2(ends, O_CLOEXEC), "a pipe");
	if (kind == NARROW_PIPE || kind == NON_BLOCKING_PIPE)
		checked(fcntl(ends[1], F_SETPIPE_SZ, getpagesize()), "a pipe of one page");
	else
		grow_pipe(ends[0], PIPE_SLOTS);
	checked(fcntl(ends[1], F_SETFL, kind == NON_BLOCKING_PIPE ? O_NONBLOCK : 0), "the output");
	transfer->output.fd = ends[0];
	return ends[1];
}

static noreturn void become_command(char *words[], const struct setup *setup, int input, int output)
{
	const struct rlimit room = { FILE_ROOM, FILE_ROOM };

	/* These signals would end the command before it saw the error. */
	if (setup->pace.drain == leave_early)
		signal(SIGPIPE, SIG_IGN);
	if (setup->output == FAILING_FILE) {
		signal(SIGXFSZ, SIG_IGN);
		checked(setrlimit(RLIMIT_FSIZE, &room), "a file that fills up");
	}
	execute(words, input, output, setup->manner->quiet ? open_null() : -1);
}

static void check_file(struct transfer *transfer, int file)
{
	lseek(file, 0, SEEK_SET);
	while (transfer->checker.received < 2 * transfer->length + MAX_EXCESS &&
	       check_some(&transfer->checker, file, UNKNOWN) > 0)
		;
}

struct result run_on_pipes(const struct check_request *request, const struct setup *setup)
{
	const struct manner *manner = setup->manner;
	struct transfer *transfer = open_transfer(request->content, request->length, setup->pace,
						  manner->with_device);
	int input = make_input(transfer, setup->input);
	int output = make_output(transfer, setup->output);
	bool to_file = setup->output == REGULAR_FILE || setup->output == FAILING_FILE, fed_all;
	off_t start = lseek(input, 0, SEEK_CUR);
	struct command command;
	struct result result;

	transfer->chunk = request->chunk;
	transfer->end_input = close;
	transfer->awaits_end = true;
	transfer->awaits_exit = true;
	if (setup->pace.preload)
		setup->pace.preload(transfer);
	fork_descendant(&command, request->command);
	if (!command.pid)
		become_command(request->command, setup, input, output);
	/* Only an input that fails has a position, which tells whether it was read. */
	if (start < 0)
		close(input);
	if (!to_file)
		close(output);
	command.stop_signal = manner->quiet ? 0 : command.stop_signal;

	run_transfers(&transfer, 1, &manner->limits, &command);
	if (isinf(manner->limits.daemon))
		end_descendants(&command, SIGSTOP);
	if (to_file)
		check_file(transfer, output);
	fed_all = transfer->input.moved == transfer->length;
	result = close_transfer(transfer);
	result.status = WIFSTOPPED(command.status) ? 0 : command.status;
	result.interrupted = command.interrupted;
	result.unread = start >= 0 && lseek(input, 0, SEEK_CUR) == start;
	if (setup->pace.drain == leave_early) {
		result.fault = NO_FAULT;
		result.expected = UNKNOWN;
		result.ending = fed_all && result.received ? WENT_ON : result.ending;
	}
	return result;
}
