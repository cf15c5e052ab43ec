// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "feed.h"
#include "lib/cli.h"
#include "lib/io.h"

#define SPLICE_SIZE	(1 << 30)
#define COPY_SIZE	(32 << 10)

/* Returns as write() does, and 0 at the stream's end. */
static ssize_t send_some(int device, int output)
{
	static char block[COPY_SIZE];
	static bool copying;
	ssize_t got, sent;

	if (!copying) {
		sent = splice(device, NULL, output, NULL, SPLICE_SIZE, 0);
		if (sent >= 0 || errno == EAGAIN)
			return sent;
		copying = true;
	}

	got = read(device, block, sizeof(block));
	if (got <= 0)
		return got;
	sent = write_some(output, block, got);
	/* The device can take back what the output did not take. */
	if (sent < got)
		lseek(device, MAX(sent, 0) - got, SEEK_CUR);
	return sent;
}

void feed_output(int device)
{
	struct pollfd output = { STDOUT_FILENO, POLLOUT, 0 };
	ssize_t sent;

	while ((sent = send_some(device, STDOUT_FILENO))) {
		if (sent < 0 && errno == EAGAIN)
			poll(&output, 1, -1);
		else if (sent < 0 && errno != EINTR)
			fail(errno, "standard output");
	}
	exit(EXIT_SUCCESS);
}

void execute(int input, char *command[])
{
	/* If @input is 0 already, dup2() leaves it marked close-on-exec. */
	if (dup2(input, STDIN_FILENO) < 0 || fcntl(STDIN_FILENO, F_SETFD, 0))
		fail(errno, "standard input");
	execvp(command[0], command);
	failure_status = errno == ENOENT ? 127 : 126;
	fail(errno, "'%s'", command[0]);
}

static noreturn void end_like(int status)
{
	sigset_t fatal;

	if (WIFEXITED(status))
		exit(WEXITSTATUS(status));

	/* Any core dump that matters is the command's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(WTERMSIG(status), SIG_DFL);
	sigemptyset(&fatal);
	sigaddset(&fatal, WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &fatal, NULL);
	raise(WTERMSIG(status));
	exit(128 + WTERMSIG(status));
}

static void take_signal(int signals, pid_t child)
{
	struct signalfd_siginfo info;
	int status;

	if (read(signals, &info, sizeof(info)) < 0)
		fail(errno, "cannot read a signal");
	if (info.ssi_signo == SIGCHLD) {
		if (waitpid(child, &status, WNOHANG) == child)
			end_like(status);
		return;
	}
	/* What is typed at a terminal has reached the command already. */
	if (info.ssi_code != SI_KERNEL || (info.ssi_signo != SIGINT && info.ssi_signo != SIGQUIT))
		kill(child, info.ssi_signo);
}

/* Returns the child; @signals then delivers SIGCHLD and the signals to pass on. */
static pid_t start_command(int input, char *command[], int *signals)
{
	static const int watched[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM,
				       SIGUSR1, SIGUSR2 };
	/* If it were ignored, the kernel would discard the command's status. */
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
	pid_t parent = getpid(), child;
	sigset_t mask, inherited;

	sigemptyset(&mask);
	for (size_t i = 0; i < ARRAY_SIZE(watched); i++)
		sigaddset(&mask, watched[i]);
	sigprocmask(SIG_BLOCK, &mask, &inherited);
	*signals = signalfd(-1, &mask, SFD_CLOEXEC);
	child = *signals < 0 ? -1 : fork();
	if (child < 0)
		fail(errno, "cannot start '%s'", command[0]);
	if (child)
		return child;

	/* The one signal that cannot be passed on. */
	if (prctl(PR_SET_PDEATHSIG, SIGKILL))
		fail(errno, "cannot tie '%s' to this process", command[0]);
	/* The parent may have died before that. */
	if (getppid() != parent)
		raise(SIGKILL);
	signal(SIGCHLD, on_child);
	sigprocmask(SIG_SETMASK, &inherited, NULL);
	execute(input, command);
}

/*
 * The feeder is the parent, and ends as the command does. As the command's
 * child, it would be left for init to reap, and confuse a command that waits.
 */
void feed_command(int device, char *command[])
{
	struct pollfd events[] = { { .events = POLLIN }, { .events = POLLOUT } };
	struct pollfd *signals = &events[0], *output = &events[1];
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC) || fcntl(ends[1], F_SETFL, O_NONBLOCK))
		fail(errno, "cannot make a pipe");
	child = start_command(ends[0], command, &signals->fd);
	close(ends[0]);
	output->fd = ends[1];
	signal(SIGPIPE, SIG_IGN);

	for (;;) {
		ssize_t sent = 1;

		if (poll(events, ARRAY_SIZE(events), -1) < 0 && errno != EINTR)
			fail(errno, "cannot wait for '%s'", command[0]);
		if (signals->revents)
			take_signal(signals->fd, child);
		if (output->revents)
			sent = send_some(device, output->fd);
		if (!sent || (sent < 0 && errno == EPIPE)) {
			close(output->fd);
			output->fd = -1;
		} else if (sent < 0 && errno != EAGAIN) {
			fail(errno, "cannot feed '%s'", command[0]);
		}
	}
}
