// SPDX-License-Identifier: GPL-2.0-only
/* Running a command on pipes, or on the files, devices and sockets that a trial uses instead. */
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

#include "check/transfer/pace.h"
#include "lib/cli.h"
#include "lib/device.h"
#include "lib/io.h"
#include "lib/tcp.h"
#include "link.h"

/* On a socket with a timeout, a stop makes read() fail with EINTR, even with no handler. */
#define READ_TIMEOUT_SECONDS	3600
#define TCP_BUFFER		(8 << 10)

static void make_pipe(int ends[2])
{
	if (pipe2(ends, O_CLOEXEC))
		fail(errno, "cannot make a pipe");
}

static int make_memory_file(const char *name)
{
	int file = memfd_create(name, MFD_CLOEXEC);

	if (file < 0)
		fail(errno, "cannot make a file in memory");
	return file;
}

static void set_non_blocking(int fd)
{
	if (fcntl(fd, F_SETFL, O_NONBLOCK))
		fail(errno, "cannot make a pipe non-blocking");
}

/*
 * Returns a file that gives the stream and then EIO. It is /proc/self/mem, positioned in a mapping
 * that extends past the end of the mapped file. The stream lies just before that end.
 */
static int open_failing_file(const struct transfer *transfer)
{
	size_t size = transfer->length, file_size = roundup(size, getpagesize());
	int file = make_memory_file("stream"), memory;
	char *mapping, *start;

	if (ftruncate(file, file_size))
		fail(errno, "cannot resize a file in memory");
	mapping = mmap(NULL, 2 * file_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (mapping == MAP_FAILED)
		fail(errno, "cannot map a file in memory");
	close(file);
	start = mapping + file_size - size;
	repeat_line(transfer->checker.content.pattern, start, size);

	memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
	if (memory < 0)
		fail(errno, "cannot open /proc/self/mem");
	if (lseek(memory, (uintptr_t)start, SEEK_SET) < 0)
		fail(errno, "cannot seek in /proc/self/mem");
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
	make_pipe(ends);
}

static void make_timed_socket(int ends[2])
{
	const struct timeval timeout = { .tv_sec = READ_TIMEOUT_SECONDS };

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		fail(errno, "cannot make a socket");
	if (setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout)))
		fail(errno, "cannot set a socket's timeout");
}

/* Returns the command's end of its input, and sets ours in @transfer. */
static int make_input(struct transfer *transfer, enum endpoint kind)
{
	int ends[2] = { -1, -1 };

	if (kind == FAILING_FILE) {
		ends[0] = open_failing_file(transfer);
	} else if (kind == FAILING_DEVICE) {
		ends[0] = open_failing_device(transfer->checker.content.pattern,
					      transfer->length);
		if (ends[0] < 0)
			fail(errno, "cannot open %s", YESDEV_PATH);
	} else if (kind == TIMED_SOCKET) {
		make_timed_socket(ends);
	} else {
		make_pipe(ends);
	}
	if (kind == LARGE_PIPE)
		grow_pipe(ends[1], PIPE_SLOTS);
	if (kind == NON_BLOCKING_PIPE)
		set_non_blocking(ends[0]);
	transfer->input.fd = ends[1];
	return ends[0];
}

static bool is_file(enum endpoint kind)
{
	return kind == REGULAR_FILE || kind == FAILING_FILE;
}

/* Returns the command's end of its output, and sets ours in @transfer. */
static int make_output(struct transfer *transfer, enum endpoint kind)
{
	int ends[2] = { -1, -1 };

	if (kind == FAILING_DEVICE) {
		ends[1] = open("/dev/full", O_WRONLY | O_CLOEXEC);
		if (ends[1] < 0)
			fail(errno, "cannot open /dev/full");
	} else if (is_file(kind)) {
		ends[1] = make_memory_file("output");
	} else if (kind == TCP_SOCKET) {
		make_socket_output(ends);
	} else {
		make_pipe(ends);
	}
	if (kind == SMALL_PIPE || kind == NON_BLOCKING_PIPE) {
		if (fcntl(ends[1], F_SETPIPE_SZ, getpagesize()) < 0)
			fail(errno, "cannot shrink a pipe to one page");
	} else if (ends[0] >= 0) {
		grow_pipe(ends[0], PIPE_SLOTS);
	}
	if (kind == NON_BLOCKING_PIPE)
		set_non_blocking(ends[1]);
	transfer->output.fd = ends[0];
	return ends[1];
}

static void close_input(int fd)
{
	if (close(fd))
		fail(errno, "cannot close the command's input");
}

static void ignore_signal(int number)
{
	if (signal(number, SIG_IGN) == SIG_ERR)
		fail(errno, "cannot ignore signal %d", number);
}

static noreturn void exec_command(char *words[], const struct setup *setup, int input, int output)
{
	const struct rlimit room = { FULL_DISK_SIZE, FULL_DISK_SIZE };

	/* These signals would end the command before it saw the error. */
	if (setup->pace.drain == close_reader_early)
		ignore_signal(SIGPIPE);
	if (setup->output == FAILING_FILE) {
		ignore_signal(SIGXFSZ);
		if (setrlimit(RLIMIT_FSIZE, &room))
			fail(errno, "cannot limit the size of the command's output");
	}
	execute(words, input, output, setup->policy->quiet ? open_null() : -1);
}

/* Checks what the command wrote to @file, once it has exited. */
static void check_file(struct transfer *transfer, int file)
{
	if (lseek(file, 0, SEEK_SET) < 0)
		fail(errno, "cannot rewind the command's output");
	while (transfer->checker.received < 2 * transfer->length + MAX_EXCESS) {
		ssize_t got = check_some(&transfer->checker, file, UNKNOWN);

		if (got < 0)
			fail(errno, "cannot read the command's output");
		if (!got)
			break;
	}
}

/* Returns the file offset of @fd, or -1 if it is a pipe or a socket. */
static off_t get_offset(int fd)
{
	off_t offset = lseek(fd, 0, SEEK_CUR);

	if (offset < 0 && errno != ESPIPE)
		fail(errno, "cannot read the offset of the command's input");
	return offset;
}

struct result run_on_pipes(const struct check_request *request, const struct setup *setup)
{
	const struct run_policy *policy = setup->policy;
	struct transfer *transfer = open_transfer(request->content, request->length, setup->pace,
						  policy->with_device);
	int input = make_input(transfer, setup->input);
	int output = make_output(transfer, setup->output);
	bool to_file = is_file(setup->output);
	off_t start = get_offset(input);
	struct command command;
	struct result result;
	bool fed_all;

	transfer->chunk = request->chunk;
	transfer->end_input = close_input;
	transfer->awaits_end = true;
	transfer->awaits_exit = true;
	if (setup->pace.preload)
		setup->pace.preload(transfer);
	fork_descendant(&command, request->command);
	if (!command.pid)
		exec_command(request->command, setup, input, output);
	/* We keep an input that has an offset, which will show whether the command read it. */
	if (start < 0)
		close(input);
	if (!to_file)
		close(output);
	if (policy->quiet)
		command.stop_signal = 0;

	run_transfers(&transfer, 1, &policy->limits, &command);
	/* A trial leaves nothing running, but a plain run leaves a daemon alone. */
	if (isinf(policy->limits.daemon))
		end_descendants(&command, SIGSTOP);
	if (to_file)
		check_file(transfer, output);
	fed_all = transfer->input.moved == transfer->length;
	result = close_transfer(transfer);
	result.status = WIFSTOPPED(command.status) ? 0 : command.status;
	result.interrupted = command.interrupted;
	result.unread = start >= 0 && get_offset(input) == start;
	if (setup->pace.drain == close_reader_early) {
		/* We stopped reading, so the missing bytes are not the command's fault. */
		result.fault = NO_FAULT;
		result.expected = UNKNOWN;
		if (fed_all && result.received)
			result.ending = KEPT_READING;
	}
	return result;
}
