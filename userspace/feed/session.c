// SPDX-License-Identifier: GPL-2.0-only
/* Making the terminal, and the processes on it. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/cli.h"
#include "terminal.h"

/* So tall that no pager pages, and so wide that no question wraps. */
#define ROWS		30000
#define COLUMNS		200

int open_slave(const struct terminal *terminal, int flags)
{
	int slave = ioctl(terminal->master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC | flags);

	if (slave < 0)
		fail(errno, "cannot make a terminal");
	return slave;
}

static void open_terminal(struct terminal *terminal)
{
	struct winsize window = {};
	struct termios mode;
	int on = 1;

	terminal->master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
	/* In packet mode, a byte before each read tells of a flush. */
	if (terminal->master < 0 || unlockpt(terminal->master) ||
	    ioctl(terminal->master, TIOCPKT, &on))
		fail(errno, "cannot make a terminal");
	terminal->slave = open_slave(terminal, O_NONBLOCK);

	mode = terminal_mode(terminal);
	/* Unless a terminal shows our output, it is a log, and wants no carriage returns. */
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window))
		mode.c_oflag &= ~ONLCR;
	tcsetattr(terminal->slave, TCSANOW, &mode);
	window = (struct winsize){ .ws_row = ROWS, .ws_col = window.ws_col ?: COLUMNS };
	ioctl(terminal->slave, TIOCSWINSZ, &window);
}

static void take_foreground(int slave)
{
	sighandler_t inherited = signal(SIGTTOU, SIG_IGN);

	setpgid(0, 0);
	tcsetpgrp(slave, getpid());
	signal(SIGTTOU, inherited);
}

/*
 * When a session's leader ends, the kernel hangs up on the foreground. So the
 * command is not the leader, or any daemon that it had started would die with it.
 */
static noreturn void lead_session(const struct terminal *terminal, char *words[])
{
	/* Opened apart, or a command that makes its input non-blocking could lose output. */
	int input = open_slave(terminal, 0), output = open_slave(terminal, 0);
	struct command command;

	close(terminal->master);
	if (setsid() < 0 || ioctl(input, TIOCSCTTY, 0))
		fail(errno, "cannot give '%s' the terminal", words[0]);
	setenv("LESS", "-FX", false);
	setenv("MORE", "-e", false);
	/* Without one, less stops to complain. */
	setenv("TERM", "xterm", false);

	fork_command(&command, words);
	if (!command.pid) {
		take_foreground(input);
		execute(words, input, output, output);
	}
	/* A leader has no shell above it, and the kernel would drop a SIGTSTP. */
	command.stop_signal = SIGSTOP;
	while (!command.ended)
		await(&command, NULL, FOREVER);
	take_foreground(input);
	end_like(command.status);
}

void start_session(struct terminal *terminal, char *words[])
{
	open_terminal(terminal);
	fork_command(&terminal->command, words);
	if (!terminal->command.pid)
		lead_session(terminal, words);
	terminal->command.terminal = terminal->master;
}

/* A script that traps a gentler signal would go on from its question, with the default answer. */
void kill_session(struct terminal *terminal)
{
	pid_t foreground = tcgetpgrp(terminal->master);

	if (terminal->command.ended)
		return;
	if (foreground > 0)
		killpg(foreground, SIGKILL);
	kill(terminal->command.pid, SIGKILL);
	waitpid(terminal->command.pid, &terminal->command.status, 0);
	terminal->command.ended = true;
}
