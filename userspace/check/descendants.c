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

#define GRACE_SECONDS	1
#define EXIT_SECONDS	15
#define LOOK_SECONDS	0.001

static void count_thread(const struct thread *thread, void *data)
{
	unsigned long long read, written, reads, writes;
	struct usage *usage = data;
	char text[256];

	usage->running |= thread->state == 'R' || thread->state == 'D';
	usage->unstopped |= thread->state && !strchr("TtZ", thread->state);
	if (thread->id != thread->process)
		return;
	usage->cpu += read_cpu_time(thread->process);
	read_proc(thread->process, "io", text, sizeof(text));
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
static int set_up_pipe;

/* The exit status cannot tell the parent whose failure it is, since a command may use 125 too. */
static void report_failed_set_up(void)
{
	if (failure_status == OWN_FAILURE && write(set_up_pipe, "", 1) < 0)
		complain(errno, "cannot report that failure");
}

void fork_descendant(struct command *command, char *words[])
{
	int ends[2];
	ssize_t got;
	char byte;

	prctl(PR_SET_CHILD_SUBREAPER, 1UL);
	if (pipe2(ends, O_CLOEXEC))
		fail(errno, "cannot start '%s'", words[0]);
	fork_command(command, words);
	if (!command->pid) {
		set_up_pipe = ends[1];
		if (atexit(report_failed_set_up))
			fail(0, "out of memory");
		return;
	}
	close(ends[1]);
	got = read(ends[0], &byte, 1);
	if (got < 0)
		fail(errno, "cannot start '%s'", words[0]);
	/* The child has printed the reason. */
	if (got)
		give_up();
	close(ends[0]);
}

int open_null(void)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	if (null < 0)
		fail(errno, "cannot open /dev/null");
	return null;
}

void end_descendants(struct command *command, int first_signal)
{
	double limit = now() + GRACE_SECONDS;

	if (!command->pid)
		return;
	signal_descendants(getpid(), first_signal, NULL);
	while (first_signal != SIGSTOP && signal_descendants(getpid(), 0, NULL) && now() < limit)
		await(command, NULL, LOOK_SECONDS);
	/* If it has only just ended, its status is still to be taken. */
	if (first_signal != SIGSTOP && !command->ended)
		await(command, NULL, LOOK_SECONDS);
	signal_descendants(getpid(), SIGKILL, NULL);
	if (!command->ended)
		kill(command->pid, SIGKILL);
	/* Its port is free only once its last thread has gone. */
	for (limit = now() + EXIT_SECONDS; waitpid(-1, NULL, WNOHANG) >= 0 && now() < limit;)
		usleep(LOOK_SECONDS * 1e6);
	command->ended = true;
}
