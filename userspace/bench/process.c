// SPDX-License-Identifier: GPL-2.0-only
/* Clocks, CPUs and child processes. */
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bench.h"

double now(clockid_t clock)
{
	struct timespec time;

	if (clock_gettime(clock, &time))
		fail(errno, "cannot read a clock");
	return time.tv_sec + time.tv_nsec / 1e9;
}

/* Those that the benchmark was given at its start; children are pinned within them. */
static const cpu_set_t *allowed_cpus(void)
{
	static cpu_set_t allowed;

	if (!CPU_COUNT(&allowed) && sched_getaffinity(0, sizeof(allowed), &allowed))
		fail(errno, "cannot list the CPUs");
	return &allowed;
}

int count_cpus(void)
{
	return CPU_COUNT(allowed_cpus());
}

void pin(int first, int count)
{
	cpu_set_t chosen;
	int seen = 0;

	CPU_ZERO(&chosen);
	for (int cpu = 0; cpu < CPU_SETSIZE && seen < first + count; cpu++)
		if (CPU_ISSET(cpu, allowed_cpus()) && seen++ >= first)
			CPU_SET(cpu, &chosen);
	if (sched_setaffinity(0, sizeof(chosen), &chosen))
		fail(errno, "cannot choose a CPU");
}

/* The child dies with its parent: a stray producer would spoil every later figure. */
pid_t fork_child(void)
{
	pid_t parent = getpid(), pid;

	fflush(NULL);
	pid = fork();
	if (pid < 0)
		fail(errno, "cannot fork");
	if (!pid && (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent))
		_exit(1);
	return pid;
}

void stop_child(pid_t pid)
{
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

void hide_device(void)
{
	if (access("/dev/yes", F_OK))
		return;
	if (unshare(CLONE_NEWNS | (geteuid() ? CLONE_NEWUSER : 0)) ||
	    mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
	    mount("/dev/null", "/dev/yes", NULL, MS_BIND, NULL))
		fail(errno, "cannot hide /dev/yes in a mount namespace");
}

/* Zeroed, and aligned to a page. */
void *allocate(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		fail(errno, "no memory for %zu bytes", size);
	return memory;
}
