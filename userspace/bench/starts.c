// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cpus.h"
#include "memory.h"
#include "pipe_limit.h"
#include "process.h"
#include "starts.h"
#include "yesdev.h"

/* As a limit, a reader is given one small file many times. */
#define SMALL_FILE	(512 * KIB)

/* With no @argv, the producer is a function of ours. */
static int start_process(struct run *run, const int ends[2], const char *const argv[])
{
	pid_t pid;

	/* The child inherits the second CPU, and the reader goes back to the first. */
	if (run->row->cpus == 2)
		pin(1, 1);
	pid = fork_child();
	if (!pid) {
		if (run->row->fixed_pipe && !forbid_pipe_growth())
			fail(errno, "cannot install a seccomp filter");
		if (argv)
			exec_program(run->producer->path, argv, -1, ends[1], -1);
		dup2(ends[1], STDOUT_FILENO);
		/* Otherwise it would keep the buffering that suited this program's own output. */
		setvbuf(stdout, allocate(BUFSIZ), _IOFBF, BUFSIZ);
		run->producer->builtin(run->row);
		fail(errno, "%s", run->producer->name);
	}
	/* @run is in shared memory, so the child must not store its own result of fork() there. */
	run->pid = pid;
	if (run->row->cpus == 2)
		pin(0, 1);
	return ends[0];
}

/* A program of many tools picks one by the name that it is given. */
int start_yes(struct run *run, const int ends[2])
{
	char *line = run->row->line_size ? strndup(run->line.bytes, run->line.size - 1) : NULL;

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

int open_source(struct run *run, const int ends[2])
{
	if (!strcmp(run->producer->path, "/dev/zero"))
		run->line = (struct line){ "", 1 };
	return open(run->producer->path, O_RDONLY | O_CLOEXEC);
}

/* The reader knows it as "0", in the folder of our descriptors, since a short name opens fast. */
int open_small_file(struct run *run, const int ends[2])
{
	int file = memfd_create("lines", MFD_CLOEXEC);

	if (write(file, block_of_lines(run->line, SMALL_FILE), SMALL_FILE) != SMALL_FILE ||
	    dup2(file, STDIN_FILENO) < 0 || chdir("/proc/self/fd"))
		fail(errno, "cannot make a file in tmpfs");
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
