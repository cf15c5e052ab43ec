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

/* If a signal ends the command, its children have this long to clean up. */
#define GRACE_SECONDS	2
#define POLL_SECONDS	0.01
/* After a normal exit, a filter such as tee has this long to pass on the last output. */
#define FILTER_SECONDS	1

int open_slave(int master, int flags)
{
	const char *path = ptsname(master);
	int slave;

	if (!path)
		fail(errno, "cannot create a terminal");
	slave = open(path, O_RDWR | O_NOCTTY | O_CLOEXEC | flags);
	if (slave < 0)
		fail(errno, "cannot create a terminal");
	return slave;
}

/* Makes this process a group of its own, in the foreground. Returns false on failure. */
static bool take_foreground(int slave)
{
	sighandler_t inherited = signal(SIGTTOU, SIG_IGN);
	/* A session leader already leads its group, and setpgid() would fail. */
	bool leads_group = getpgrp() == getpid() || !setpgid(0, 0);
	bool taken = leads_group && !tcsetpgrp(slave, getpid());

	signal(SIGTTOU, inherited);
	return taken;
}

static void set_variable(const char *name, const char *value, bool overwrite)
{
	if (setenv(name, value, overwrite))
		fail(errno, "cannot set %s", name);
}

/*
 * A script that traps a gentler signal would go on from its question, with the default answer.
 * So would one that saw its child die, or its terminal close, so all are stopped first.
 */
static void kill_session(pid_t leader, int master)
{
	pid_t foreground = tcgetpgrp(master);

	/* Any of these processes may have exited already, so a failure to signal is no error. */
	if (foreground > 0)
		killpg(foreground, SIGSTOP);
	signal_descendants(leader, SIGSTOP, ptsname(master));
	signal_descendants(leader, SIGKILL, ptsname(master));
	if (foreground > 0)
		killpg(foreground, SIGKILL);
}

/* A process that stayed on the terminal would read an end of file, and take its default answer. */
static void end_survivors(struct command *command)
{
	double limit = now() + GRACE_SECONDS;

	while (signal_descendants(getpid(), 0, ptsname(command->terminal)) && now() < limit)
		await(command, NULL, POLL_SECONDS);
	kill_session(getpid(), command->terminal);
}

static void note_if_running(const struct thread *thread, void *running)
{
	if (thread->terminal && thread->state && strchr("RD", thread->state))
		*(bool *)running = true;
}

/* The command's last output may still be on their way through a filter, such as tee. */
static void await_filters(struct command *command)
{
	double limit = now() + FILTER_SECONDS;

	for (bool running = true; running && now() < limit;) {
		running = false;
		visit_descendants(getpid(), note_if_running, &running);
		if (running)
			await(command, NULL, POLL_SECONDS);
	}
}

static noreturn void lead_session(int master, char *words[])
{
	/* Open these separately, or a command that makes its input non-blocking may lose output. */
	int input = open_slave(master, 0), output = open_slave(master, 0);
	pid_t parent = getppid();
	struct command command;

	if (setsid() < 0 || ioctl(input, TIOCSCTTY, 0))
		fail(errno, "cannot give '%s' the terminal", words[0]);
	set_variable("LESS", "-FX", false);
	set_variable("MORE", "-e", false);
	/* TERM must name the terminal that we emulate. "dumb" is safe, as it means plain text. */
	if (strcmp(getenv("TERM") ?: "", "dumb"))
		set_variable("TERM", "xterm-256color", true);
	/*
	 * Keep orphans among our descendants, where the scan of /proc finds them. Emulators such
	 * as qemu-user may refuse this, and commands that leave no orphans still work there.
	 */
	prctl(PR_SET_CHILD_SUBREAPER, 1UL);

	fork_command(&command, words);
	if (!command.pid) {
		if (!take_foreground(input))
			fail(errno, "cannot give '%s' the terminal", words[0]);
		execute(words, input, output, output);
	}
	/* If yesfeed is killed, wake up, and keep the terminal open until its users are dead. */
	if (prctl(PR_SET_PDEATHSIG, SIGCONT))
		fail(errno, "cannot tie '%s' to this process", words[0]);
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
	/* Our exit sends SIGHUP to the foreground. This fails only if the terminal has hung up. */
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
	if (kill(leader->pid, SIGKILL) || waitpid(leader->pid, &leader->status, 0) < 0)
		complain(errno, "cannot kill '%s'", leader->words[0]);
	leader->ended = true;
}
