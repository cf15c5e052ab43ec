// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child.h"
#include "cli.h"
#include "clock.h"
#include "command.h"

void fork_command(struct command *command, char *words[])
{
	static const int watched[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM,
				       SIGUSR1, SIGUSR2, SIGPIPE, SIGTSTP, SIGCONT };
	/* If it were ignored, the kernel would discard the command's status. */
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
	pid_t parent = getpid();
	sigset_t mask, inherited;

	sigemptyset(&mask);
	for (size_t i = 0; i < ARRAY_SIZE(watched); i++)
		sigaddset(&mask, watched[i]);
	sigprocmask(SIG_BLOCK, &mask, &inherited);
	*command = (struct command){ .words = words, .terminal = -1, .stop_signal = SIGTSTP };
	command->signals = signalfd(-1, &mask, SFD_CLOEXEC);
	command->pid = command->signals < 0 ? -1 : fork();
	if (command->pid < 0)
		fail(errno, "cannot start '%s'", words[0]);
	if (command->pid)
		return;

	/* SIGKILL cannot be passed on, so the kernel must send it when we die. */
	if (!die_with_parent(parent, SIGKILL))
		fail(errno, "cannot tie '%s' to this process", words[0]);
	signal(SIGCHLD, on_child);
	sigprocmask(SIG_SETMASK, &inherited, NULL);
}

void execute(char *words[], int input, int output, int errors)
{
	int wanted[] = { input, output, errors }, copies[3] = {}, error;
	int own_errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);

	/* If we began with one of 0 to 2 closed, any of these may have taken its number. */
	for (int fd = 0; fd < 3; fd++) {
		if (wanted[fd] < 0)
			continue;
		copies[fd] = fcntl(wanted[fd], F_DUPFD_CLOEXEC, 3);
		if (copies[fd] < 0)
			fail(errno, "cannot start '%s'", words[0]);
	}
	for (int fd = 0; fd < 3; fd++)
		if (wanted[fd] >= 0 && dup2(copies[fd], fd) < 0)
			fail(errno, "cannot start '%s'", words[0]);
	execvp(words[0], words);
	error = errno;
	dup2(own_errors, STDERR_FILENO);
	if (is_out_of_resources(error))
		fail(error, "cannot start '%s'", words[0]);
	failure_status = error == ENOENT ? NOT_FOUND : CANNOT_RUN;
	fail(error, "'%s'", words[0]);
}

bool could_not_run(int status)
{
	return WIFEXITED(status) &&
	       (WEXITSTATUS(status) == CANNOT_RUN || WEXITSTATUS(status) == NOT_FOUND);
}

static void raise_blocked(int number)
{
	sigset_t one, before;

	sigemptyset(&one);
	sigaddset(&one, number);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &one, &before);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

void end_like(int status)
{
	if (WIFEXITED(status))
		exit(WEXITSTATUS(status));

	/* Any core dump that matters is the command's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(WTERMSIG(status), SIG_DFL);
	raise_blocked(WTERMSIG(status));
	exit(128 + WTERMSIG(status));
}

/* The leader of a session has orphans to reap too. */
static void follow(struct command *command)
{
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
		if (pid != command->pid)
			continue;
		command->status = status;
		/* A shell gives its prompt back only when its own child stops. */
		if (!WIFSTOPPED(status))
			command->ended = true;
		else if (command->stop_signal)
			raise_blocked(command->stop_signal);
	}
}

static void pass_on(struct command *command, int number, bool from_kernel)
{
	bool has_a_key = number == SIGINT || number == SIGQUIT || number == SIGTSTP;
	bool ends = number == SIGINT || number == SIGQUIT || number == SIGTERM || number == SIGHUP;
	pid_t foreground = command->terminal < 0 ? 0 : tcgetpgrp(command->terminal);

	command->interrupted |= ends;
	/* What is typed at a terminal that we share has reached the command already. */
	if (command->ended || (has_a_key && from_kernel && !command->apart))
		return;
	if (foreground > 0 && (ends || has_a_key)) {
		/* TIOCSIG reaches other users' processes too, but qemu-user lacks it. */
		if (!has_a_key || ioctl(command->terminal, TIOCSIG, number))
			killpg(foreground, number);
		if (has_a_key || getpgid(command->pid) == foreground)
			return;
	}
	/* If it leads a group, all of that may have stopped. */
	if (number != SIGCONT || killpg(command->pid, number))
		kill(command->pid, number);
}

static void take_signal(struct command *command)
{
	struct signalfd_siginfo info;

	if (read(command->signals, &info, sizeof(info)) < 0)
		fail(errno, "cannot read a signal");
	if (info.ssi_signo == SIGCHLD)
		follow(command);
	/* The SIGPIPE of our own write seems to come from us. */
	else if ((pid_t)info.ssi_pid != getpid())
		pass_on(command, info.ssi_signo, info.ssi_code == SI_KERNEL);
}

bool await(struct command *command, struct pollfd *file, double seconds)
{
	struct timespec limit = timespec_of(seconds);
	struct pollfd events[] = { { command->signals, POLLIN, 0 }, { .fd = -1 } };
	int ready;

	if (file)
		events[1] = *file;
	ready = ppoll(events, ARRAY_SIZE(events), seconds < 0 ? NULL : &limit, NULL);
	if (ready < 0 && errno != EINTR)
		fail(errno, "cannot wait for '%s'", command->words[0]);
	if (file)
		*file = events[1];
	if (events[0].revents)
		take_signal(command);
	return ready;
}
