// SPDX-License-Identifier: GPL-2.0-only
/*
 * Starting and ending the command, by way of a process that leads its session. When a
 * leader ends, the kernel hangs up on the foreground, so if the command led, any daemon
 * that it had started would die with it.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "leader.h"
#include "lib/cli.h"
#include "lib/clock.h"
#include "lib/processes.h"

/* For the children of a command that a signal has ended to clean up in. */
#define GRACE_SECONDS	2
#define GRACE_LOOK	0.01
#define FILTER_SECONDS	1

int open_slave(int master, int flags)
{
	int slave = open(ptsname(master) ?: "", O_RDWR | O_NOCTTY | O_CLOEXEC | flags);

	if (slave < 0)
		fail(errno, "cannot make a terminal");
	return slave;
}

static void take_foreground(int slave)
{
	sighandler_t inherited = signal(SIGTTOU, SIG_IGN);

	setpgid(0, 0);
	tcsetpgrp(slave, getpid());
	signal(SIGTTOU, inherited);
}

/*
 * A script that traps a gentler signal would go on from its question, with the default answer.
 * So would one that saw its child die, or its terminal close, so all are stopped first.
 */
static void kill_session(pid_t leader, int master)
{
	pid_t foreground = tcgetpgrp(master);

	if (foreground > 0)
		killpg(foreground, SIGSTOP);
	signal_descendants(leader, SIGSTOP, ptsname(master));
	signal_descendants(leader, SIGKILL, ptsname(master));
	if (foreground > 0)
		killpg(foreground, SIGKILL);
}

/* Any that is left would read the end of the terminal as its answer. */
static void end_survivors(struct command *command)
{
	double limit = now() + GRACE_SECONDS;

	while (signal_descendants(getpid(), 0, ptsname(command->terminal)) && now() < limit)
		await(command, NULL, GRACE_LOOK);
	kill_session(getpid(), command->terminal);
}

static void note_if_running(const struct thread *thread, void *running)
{
	*(bool *)running |= thread->terminal && thread->state && strchr("RD", thread->state);
}

/* The command's last words may still be on their way through a filter, such as tee. */
static void await_filters(struct command *command)
{
	double limit = now() + FILTER_SECONDS;

	for (bool running = true; running && now() < limit;) {
		running = false;
		visit_descendants(getpid(), note_if_running, &running);
		if (running)
			await(command, NULL, GRACE_LOOK);
	}
}

static noreturn void lead_session(int master, char *words[])
{
	/* Opened apart, or a command that makes its input non-blocking could lose output. */
	int input = open_slave(master, 0), output = open_slave(master, 0);
	pid_t parent = getppid();
	struct command command;

	if (setsid() < 0 || ioctl(input, TIOCSCTTY, 0))
		fail(errno, "cannot give '%s' the terminal", words[0]);
	setenv("LESS", "-FX", false);
	setenv("MORE", "-e", false);
	/* It must name the terminal that we model. A dumb one only asks for plain prompts. */
	if (strcmp(getenv("TERM") ?: "", "dumb"))
		setenv("TERM", "xterm-256color", true);
	/* Orphans stay among our descendants, where they are seen. */
	prctl(PR_SET_CHILD_SUBREAPER, 1UL);

	fork_command(&command, words);
	if (!command.pid) {
		take_foreground(input);
		execute(words, input, output, output);
	}
	/* If yesfeed is killed, we wake, and hold the terminal open until all on it are gone. */
	prctl(PR_SET_PDEATHSIG, SIGCONT);
	command.terminal = master;
	/* A leader has no shell above it, and the kernel would drop a SIGTSTP. */
	command.stop_signal = SIGSTOP;
	while (!command.ended && getppid() == parent)
		await(&command, NULL, FOREVER);

	if (!command.ended)
		kill_session(getpid(), master);
	else if (command.interrupted || WIFSIGNALED(command.status))
		end_survivors(&command);
	else
		await_filters(&command);
	take_foreground(input);
	end_like(command.status);
}

void start_command(struct command *leader, int master, char *words[])
{
	fork_command(leader, words);
	if (!leader->pid)
		lead_session(master, words);
	leader->apart = true;
}

void kill_command(struct command *leader, int master)
{
	if (leader->ended)
		return;
	kill_session(leader->pid, master);
	kill(leader->pid, SIGKILL);
	waitpid(leader->pid, &leader->status, 0);
	leader->ended = true;
}
