// SPDX-License-Identifier: GPL-2.0-only
/* Starting the command, seeing what it and its children do, and ending them. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "descendants.h"
#include "lib/cli.h"
#include "lib/clock.h"
#include "lib/processes.h"

/* How long processes get to exit after the first signal, and after SIGKILL. */
#define GRACE_SECONDS	1
#define EXIT_SECONDS	15
#define POLL_SECONDS	0.001

static void count_thread(const struct thread *thread, void *data)
{
	unsigned long long read, written, reads, writes;
	struct usage *usage = data;
	char text[256];

	if (thread->state == 'R' || thread->state == 'D')
		usage->running = true;
	if (thread->state && !strchr("TtZ", thread->state))
		usage->has_unstopped = true;
	/* The counts below cover the whole process, so they are read for its first thread only. */
	if (thread->id != thread->process)
		return;
	usage->cpu += read_cpu_time(thread->process);
	/* The process may have exited, or /proc may hide it. */
	if (!read_proc(thread->process, "io", text, sizeof(text)))
		return;
	if (sscanf(text, "rchar: %llu wchar: %llu syscr: %llu syscw: %llu", &read, &written, &reads,
		   &writes) == 4) {
		usage->bytes += read + written;
		usage->calls += reads + writes;
	}
}

struct usage read_usage(void)
{
	struct usage usage = {};

	visit_descendants(getpid(), count_thread, &usage);
	return usage;
}

/* For example, bash starts the tee of "> >(tee log)" as our child, and only then calls exec. */
void leave_inherited_children(char *words[])
{
	struct command checker;

	fork_command(&checker, words);
	if (!checker.pid) {
		close(checker.signals);
		return;
	}
	while (!checker.ended)
		await(&checker, NULL, FOREVER);
	end_like(checker.status);
}

/* The child's end of a pipe that closes on exec. This is global for the sake of atexit(). */
static int setup_pipe;

/* The exit status cannot tell the parent whose failure it is, since a command may use 125 too. */
static void report_failed_setup(void)
{
	if (failure_status == OWN_FAILURE && write(setup_pipe, "", 1) < 0)
		complain(errno, "cannot tell the parent process of that failure");
}

void fork_descendant(struct command *command, char *words[])
{
	int ends[2];
	ssize_t got;
	char byte;

	/* Some emulators lack this and give EINVAL, which hides only the command's daemons. */
	if (prctl(PR_SET_CHILD_SUBREAPER, 1UL) && errno != EINVAL)
		fail(errno, "cannot adopt the orphans of '%s'", words[0]);
	if (pipe2(ends, O_CLOEXEC))
		fail(errno, "cannot start '%s'", words[0]);
	fork_command(command, words);
	if (!command->pid) {
		setup_pipe = ends[1];
		if (atexit(report_failed_setup))
			fail(0, "out of memory");
		return;
	}
	close(ends[1]);
	got = read(ends[0], &byte, 1);
	if (got < 0)
		fail(errno, "cannot start '%s'", words[0]);
	if (got) {
		/* The child has printed the reason. Let it finish exiting, or we would kill it. */
		if (waitpid(command->pid, NULL, 0) < 0)
			fail(errno, "cannot wait for '%s'", words[0]);
		give_up();
	}
	close(ends[0]);
}

int open_null(void)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	if (null < 0)
		fail(errno, "cannot open /dev/null");
	return null;
}

static void await_voluntary_exit(struct command *command)
{
	double limit = now() + GRACE_SECONDS;

	while (signal_descendants(getpid(), 0, NULL) && now() < limit)
		await(command, NULL, POLL_SECONDS);
	/* If the command has only just exited, its status has yet to be collected. */
	if (!command->ended)
		await(command, NULL, POLL_SECONDS);
}

/* A proxy's port is free only once its last thread has gone. */
static void reap_all_children(void)
{
	double limit = now() + EXIT_SECONDS;

	while (now() < limit) {
		if (waitpid(-1, NULL, WNOHANG) < 0) {
			if (errno != ECHILD)
				fail(errno, "cannot wait for the command's processes");
			return;
		}
		usleep(POLL_SECONDS * 1e6);
	}
}

void end_descendants(struct command *command, int first_signal)
{
	if (!command->pid)
		return;
	signal_descendants(getpid(), first_signal, NULL);
	if (first_signal != SIGSTOP)
		await_voluntary_exit(command);
	signal_descendants(getpid(), SIGKILL, NULL);
	/* /proc may not list the command. One that has changed its user cannot be killed at all. */
	if (!command->ended && kill(command->pid, SIGKILL) && errno != ESRCH && errno != EPERM)
		fail(errno, "cannot kill '%s'", command->words[0]);
	reap_all_children();
	command->ended = true;
}
