// SPDX-License-Identifier: GPL-2.0-only
/* Starting the command, seeing what it and its children do, and ending them. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "descendants.h"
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

void fork_descendant(struct command *command, char *words[])
{
	prctl(PR_SET_CHILD_SUBREAPER, 1UL);
	fork_command(command, words);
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
