// SPDX-License-Identifier: GPL-2.0-only
/* Starting a producer: as a process, or as a file that the reader reads directly. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/system/cpus.h"
#include "bench/system/memory.h"
#include "bench/system/pipe_limit.h"
#include "bench/system/process.h"
#include "launch.h"
#include "yesdev.h"

/* The size of the file of limit-file, which is small enough to stay in the CPU cache. */
#define SMALL_FILE	(512 * KIB)

/* Runs the producer's program, or its built-in function if @argv is NULL. */
static int start_process(struct run *run, const int ends[2], const char *const argv[])
{
	pid_t pid;

	/* The child inherits the second CPU, and the reader goes back to the first. */
	if (run->row->cpus == 2)
		pin_to_cpus(1, 1);
	pid = fork_child();
	if (!pid) {
		if (run->row->fixed_pipe && !forbid_pipe_growth())
			fail(errno, "cannot install a seccomp filter");
		if (argv)
			exec_program(run->producer->path, argv, -1, ends[1], -1);
		if (dup2(ends[1], STDOUT_FILENO) < 0)
			fail(errno, "cannot redirect %s", run->producer->name);
		/* Otherwise it would keep the buffering that suited this program's own output. */
		if (setvbuf(stdout, allocate(BUFSIZ), _IOFBF, BUFSIZ))
			fail(errno, "cannot buffer the output");
		run->producer->builtin(run->row);
		fail(errno, "%s", run->producer->name);
	}
	/* @run is in shared memory, so the child must not store its own result of fork() there. */
	run->pid = pid;
	if (run->row->cpus == 2)
		pin_to_cpus(0, 1);
	return ends[0];
}

/* argv[0] is always "yes", because a multi-call binary such as busybox chooses its tool by that. */
int start_yes(struct run *run, const int ends[2])
{
	char *line = NULL;

	if (run->row->line_size)
		line = allocated(strndup(run->line.bytes, run->line.size - 1));
	return start_process(run, ends, (const char *[]){ "yes", line, NULL });
}

int start_cat(struct run *run, const int ends[2])
{
	return start_process(run, ends, (const char *[]){ "cat", YESDEV_PATH, NULL });
}

int start_yesfeed(struct run *run, const int ends[2])
{
	return start_process(run, ends, (const char *[]){ "yesfeed", "--bytes=4E", NULL });
}

int start_builtin(struct run *run, const int ends[2])
{
	return start_process(run, ends, NULL);
}

/* The reader reads the producer's path itself, with no process or pipe between. */
int open_source(struct run *run, const int ends[2])
{
	int source = open(run->producer->path, O_RDONLY | O_CLOEXEC);

	if (source < 0)
		fail(errno, "%s", run->producer->path);
	/* The bytes to expect from /dev/zero are a line of one NUL. */
	if (!strcmp(run->producer->path, "/dev/zero"))
		run->line = (struct line){ "", 1 };
	return source;
}

/* The reader opens this file many times, as "0" in /proc/self/fd: a short name opens fast. */
int open_small_file(struct run *run, const int ends[2])
{
	char *lines = block_of_lines(run->line, SMALL_FILE);
	int file = memfd_create("lines", MFD_CLOEXEC);

	if (file < 0 || write(file, lines, SMALL_FILE) != SMALL_FILE)
		fail(errno, "cannot make a file in tmpfs");
	if (dup2(file, STDIN_FILENO) < 0 || chdir("/proc/self/fd"))
		fail(errno, "cannot give a file a name in /proc/self/fd");
	run->file_names = FILE_NAMES;
	return file;
}

/* A reader that has no input copies memory. */
int open_nothing(struct run *run, const int ends[2])
{
	return -1;
}

int start_on_pipe(struct run *run)
{
	int ends[2], size = run->row->pipe_size, input;

	make_pipe(ends);
	if (size && fcntl(ends[0], F_SETPIPE_SZ, size) < 0)
		fail(errno, "cannot make a pipe of %d bytes", size);
	if (run->row->packet_pipe && fcntl(ends[1], F_SETFL, O_DIRECT))
		fail(errno, "cannot put a pipe in packet mode");
	input = run->producer->start(run, ends);
	close(ends[1]);
	return input;
}
