// SPDX-License-Identifier: GPL-2.0-only
/* The fixed operations whose instructions are counted. Each is a row of "make compare". */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "calls.h"
#include "failures.h"
#include "lib/child.h"
#include "lib/cli.h"
#include "operations.h"

#define MIB	(1 << 20)

static char bytes[MIB];
/* write_and_read() writes @size bytes to @request, and reads them from @reply. */
static int request[2], reply[2];
static size_t size;
static int file, null;
static char **user_program;

static void open_null(void)
{
	null = set_up(open("/dev/null", O_WRONLY), "open /dev/null");
}

/* /dev/null replaces the sink, whose own work is no part of the path's cost. */
static void prepare_chain(void)
{
	open_null();
	set_up(dup2(null, output_of(last_step())), "replace the sink");
}

/* Each repetition uses the same offsets, so a file does not grow. */
static void move_one_chunk(void)
{
	for (const struct transfer_step *step = first_step(); step <= last_step(); step++) {
		struct call_record record = { .call = step->call };

		if (step->call == WRITE && is_file(step->to))
			must(lseek(output_of(step), 0, SEEK_SET), "lseek");
		while (record.position < CHUNK) {
			off_t offset = record.position;

			record.size = CHUNK - record.position;
			record.result = make_call(step, &record, &offset);
			if (record.result <= 0)
				fail_round(step, "a wrong result: %s", strerror(-record.result));
			record.position += record.result;
		}
	}
}

/* A call that moved less would look cheaper. */
static void must_move_all(ssize_t result, const char *call)
{
	if (must(result, call) != (ssize_t)size)
		fail_round(NULL, "a wrong result: %s moved %zd bytes of %zu", call, result, size);
}

static void prepare_device(void)
{
	size = 64 << 10;
}

static void read_the_device(void)
{
	must_move_all(pread(device_fd(), bytes, size, 0), "pread");
}

static void write_and_read(void)
{
	must_move_all(write(request[WRITE_END], bytes, size), "write");
	must_move_all(read(reply[READ_END], bytes, size), "read");
}

static void prepare_socket(void)
{
	set_up(socketpair(AF_UNIX, SOCK_STREAM, 0, request), "make a Unix socket");
	reply[READ_END] = request[READ_END];
	size = 16;
}

static void make_pipe(int ends[2])
{
	must(pipe(ends), "pipe");
	if (size == MIB)
		must(fcntl(ends[WRITE_END], F_SETPIPE_SZ, MIB), "F_SETPIPE_SZ");
}

static void prepare_pipe(size_t bytes_per_call)
{
	size = bytes_per_call;
	make_pipe(request);
	reply[READ_END] = request[READ_END];
}

static void prepare_16_bytes(void)
{
	prepare_pipe(16);
}

static void prepare_4_kib(void)
{
	prepare_pipe(4 << 10);
}

static void prepare_32_kib(void)
{
	prepare_pipe(32 << 10);
}

static void prepare_1_mib(void)
{
	prepare_pipe(MIB);
}

static void prepare_large_splice(void)
{
	prepare_pipe(MIB);
	make_pipe(reply);
	open_null();
	file = set_up(open("/tmp", O_TMPFILE | O_RDWR, 0600), "make a file");
	must_move_all(write(file, bytes, size), "write");
}

/* The bytes go from a file, through two pipes, to /dev/null. */
static void splice_1_mib(void)
{
	off_t offset = 0;

	must_move_all(splice(file, &offset, request[WRITE_END], NULL, size, 0), "splice");
	must_move_all(splice(request[READ_END], NULL, reply[WRITE_END], NULL, size, 0), "splice");
	must_move_all(splice(reply[READ_END], NULL, null, NULL, size, 0), "splice");
}

static void echo_bytes(void *unused)
{
	close(request[WRITE_END]);
	while (must(read(request[READ_END], bytes, 1), "read") > 0)
		must(write(reply[WRITE_END], bytes, 1), "write");
}

static void prepare_wake_up(void)
{
	prepare_pipe(1);
	make_pipe(reply);
	set_up(start_in_child(echo_bytes, NULL, SIGKILL), "start a process");
}

static void prepare_program(void)
{
	/* This is as steady as SCHED_FIFO, but the program's threads may expect to take turns. */
	set_up(sched_setscheduler(0, SCHED_RR, &(struct sched_param){ .sched_priority = 1 }),
	       "set the scheduling policy");
	open_null();
	set_up(dup2(null, STDOUT_FILENO), "discard the program's output");
	/* The program would inherit our SIG_IGN. */
	if (signal(SIGPIPE, SIG_DFL) == SIG_ERR)
		fail(errno, "cannot restore SIGPIPE");
}

static void run_program(void)
{
	pid_t pid;
	int error = posix_spawn(&pid, user_program[0], NULL, NULL, user_program, environ);
	int status;

	if (error)
		fail(error, "cannot run PROGRAM");
	set_up(waitpid(pid, &status, 0), "wait for PROGRAM");
	if (WIFSIGNALED(status))
		fail(0, "PROGRAM died of signal %d", WTERMSIG(status));
	if (WEXITSTATUS(status) != 0)
		fail(0, "PROGRAM exited with status %d", WEXITSTATUS(status));
}

/* These ignore their chain, except for its device. */
static const struct operation other_operations[] = {
	{ "read 64 KiB of the device", paths, prepare_device, read_the_device },
	{ "16 bytes in a Unix socket", paths, prepare_socket, write_and_read },
	{ "16 bytes in a pipe", paths, prepare_16_bytes, write_and_read },
	{ "4 KiB in a pipe", paths, prepare_4_kib, write_and_read },
	{ "32 KiB in a pipe", paths, prepare_32_kib, write_and_read },
	{ "1 MiB in a pipe", paths, prepare_1_mib, write_and_read },
	{ "1 MiB by splice", paths, prepare_large_splice, splice_1_mib },
	{ "a wake-up, and one back", paths, prepare_wake_up, write_and_read },
};

size_t list_operations(struct operation operations[MAX_OPERATIONS], char *program[])
{
	size_t count = 0;

	for (const struct path *path = paths; path < paths + path_count; path++) {
		operations[count++] = (struct operation){
			path->name, path, prepare_chain, move_one_chunk,
		};
	}
	for (size_t i = 0; i < ARRAY_SIZE(other_operations); i++)
		operations[count++] = other_operations[i];
	user_program = program;
	if (program[0]) {
		operations[count++] = (struct operation){
			"your program", paths, prepare_program, run_program,
		};
	}
	return count;
}
