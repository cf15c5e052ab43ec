// SPDX-License-Identifier: GPL-2.0-only
/* Child processes that die with their parent, and that share their results with it. */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child.h"
#include "command.h"

bool die_with_parent(pid_t parent, int death_signal)
{
	if (prctl(PR_SET_PDEATHSIG, (unsigned long)death_signal))
		return false;
	/* The kernel sends nothing if the parent died before that call. */
	if (getppid() != parent)
		return !raise(death_signal);
	return true;
}

pid_t fork_tied_child(int death_signal)
{
	pid_t parent = getpid();
	pid_t pid;

	/* A stream that fails here keeps its error flag, for its owner to report. */
	fflush(NULL);
	pid = fork();
	if (pid == 0 && !die_with_parent(parent, death_signal)) {
		warn("cannot tie a child to this process");
		_exit(OWN_FAILURE);
	}
	return pid;
}

void *map_shared(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

pid_t start_in_child(void (*function)(void *data), void *data, int death_signal)
{
	pid_t pid = fork_tied_child(death_signal);

	if (pid == 0) {
		function(data);
		_exit(EXIT_SUCCESS);
	}
	return pid;
}

/* Returns the status from waitpid(), or -1 with errno set. */
static int wait_for_child(pid_t pid)
{
	int status;

	while (waitpid(pid, &status, 0) < 0) {
		if (errno != EINTR)
			return -1;
	}
	return status;
}

int run_in_child(void (*function)(void *data), void *data, size_t size, int death_signal)
{
	void *shared = map_shared(size);
	int status = -1;
	pid_t pid;

	if (!shared)
		return -1;
	memcpy(shared, data, size);
	pid = start_in_child(function, shared, death_signal);
	if (pid > 0)
		status = wait_for_child(pid);
	memcpy(data, shared, size);
	munmap(shared, size);
	return status;
}
