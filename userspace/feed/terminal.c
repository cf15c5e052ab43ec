// SPDX-License-Identifier: GPL-2.0-only
/* Creates the command's pseudo-terminal, relays its output, types on it and inspects its state. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <termios.h>
#include <unistd.h>

#include "lib/cli.h"
#include "lib/io.h"
#include "terminal.h"

/* The width if our own output is not a terminal. Few questions wrap at this width. */
#define COLUMNS		200

/*
 * The queries of @terminal->slave in this file fail only after a hangup, which a command such as
 * login may cause. It may still be running, so each has a neutral result instead of an error.
 */
static struct termios read_mode(const struct terminal *terminal)
{
	struct termios mode;

	if (tcgetattr(terminal->slave, &mode))
		return (struct termios){};
	return mode;
}

/* A reader holds a lock while it sleeps, and even an empty read needs that lock. */
static bool is_being_read(const struct terminal *terminal)
{
	char none;

	return read(terminal->slave, &none, 0) < 0 && errno == EAGAIN;
}

void open_terminal(struct terminal *terminal)
{
	struct winsize window = {};
	struct termios mode;
	struct stat slave;

	terminal->master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
	if (terminal->master < 0 || unlockpt(terminal->master))
		fail(errno, "cannot create a terminal");
	terminal->slave = open_slave(terminal->master, O_NONBLOCK);
	if (fstat(terminal->slave, &slave) || tcgetattr(terminal->slave, &mode))
		fail(errno, "cannot inspect the new terminal");
	terminal->device = slave.st_rdev;
	/* Under gVisor there always seems to be a reader. */
	terminal->shows_readers = !is_being_read(terminal);

	terminal->output_is_terminal = !ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
	/* Keep carriage returns out of a log file. */
	if (!terminal->output_is_terminal)
		mode.c_oflag &= ~ONLCR;
	if (tcsetattr(terminal->slave, TCSANOW, &mode))
		fail(errno, "cannot set the terminal's mode");
	window = (struct winsize){ .ws_row = ROWS, .ws_col = window.ws_col ?: COLUMNS };
	window.ws_col = MAX(2, MIN(window.ws_col, MAX_COLUMNS));
	if (ioctl(terminal->slave, TIOCSWINSZ, &window))
		fail(errno, "cannot set the terminal's size");

	open_screen(&terminal->screen, window.ws_col, !terminal->output_is_terminal);
}

/* Waits until standard output is writable, and keeps passing signals to the command meanwhile. */
static void await_room(struct command *command)
{
	struct pollfd output = { STDOUT_FILENO, POLLOUT, 0 };

	while (!output.revents) {
		bool last_try = command->ended && command->interrupted;

		await(command, &output, last_try ? 1 : FOREVER);
		if (last_try && !output.revents)
			end_like(command->status);
	}
}

/* A pipe that has room takes PIPE_BUF bytes without blocking. */
static void show_output(struct terminal *terminal, const char *bytes, const char *end)
{
	while (bytes < end) {
		ssize_t written;
		int error;

		await_room(&terminal->command);
		written = write_some(STDOUT_FILENO, bytes, MIN(end - bytes, PIPE_BUF));
		error = errno;
		if (written > 0) {
			bytes += written;
		} else if (error != EAGAIN) {
			kill_command(&terminal->command, terminal->master);
			if (error == EPIPE)
				end_like(SIGPIPE);
			fail(error, "standard output");
		}
	}
}

bool relay_output(struct terminal *terminal)
{
	char bytes[PIPE_BUF], safe[PIPE_BUF + SEQUENCE_MAX], *end;
	ssize_t size = read(terminal->master, bytes, sizeof(bytes));
	struct winsize window = {};

	if (size <= 0)
		return false;
	/* The command may have changed the width with stty. */
	if (!ioctl(terminal->slave, TIOCGWINSZ, &window))
		set_width(&terminal->screen, window.ws_col);
	/*
	 * Queries must not reach a real terminal, which would type its reply into the user's
	 * shell. But in canonical mode, output to a file or a pipe may be data, and stays intact.
	 */
	if (terminal->screen.parser.state == IN_TEXT)
		terminal->filtering = terminal->output_is_terminal ||
				      (memchr(bytes, '\033', size) &&
				       !(read_mode(terminal).c_lflag & ICANON));
	end = take_output(&terminal->screen, bytes, size, safe);
	if (terminal->filtering)
		show_output(terminal, safe, end);
	else
		show_output(terminal, bytes, bytes + size);
	return true;
}

void relay_last_output(struct terminal *terminal, bool cut_off)
{
	char undo[64];

	/* Suspend output, since a daemon might print for ever. After a hangup there is no need. */
	tcflow(terminal->slave, TCOOFF);
	while (relay_output(terminal))
		;
	if (cut_off)
		show_output(terminal, undo, undo_modes(&terminal->screen, undo));
}

static size_t count_unread(const struct terminal *terminal)
{
	int count;

	/* Keys reach the slave through a workqueue. This is called only because it flushes that. */
	poll(&(struct pollfd){ terminal->slave, POLLIN, 0 }, 1, 0);
	if (ioctl(terminal->slave, FIONREAD, &count))
		return 0;
	return count;
}

bool has_blocked_reader(const struct terminal *terminal)
{
	return terminal->shows_readers && is_being_read(terminal);
}

/* Behind a relay such as script, it is the mode of the far terminal that counts. */
static void inspect_inner_terminal(struct tty_state *tty)
{
	struct termios mode;
	char path[32];
	int inner;

	snprintf(path, sizeof(path), "/dev/pts/%u", minor(tty->activity.inner));
	inner = open(path, O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
	/* The relay may have just closed it, or it may belong to another user. */
	if (inner < 0)
		return;
	if (!tcgetattr(inner, &mode)) {
		tty->raw = !(mode.c_lflag & ICANON);
		tty->echoes = mode.c_lflag & ECHO;
	}
	close(inner);
}

struct tty_state inspect_terminal(struct terminal *terminal)
{
	struct tty_state tty = { .unread = count_unread(terminal) };
	struct survey survey = { .leader = terminal->command.pid, .terminal = terminal->device,
				 .has_reader = has_blocked_reader(terminal) };
	struct termios mode = read_mode(terminal);

	tty.raw = !(mode.c_lflag & ICANON);
	tty.echoes = mode.c_lflag & ECHO;
	survey.raw = tty.raw;
	survey.echoes = tty.echoes;
	tty.activity = inspect_command(&survey);
	/* A read that gives up after a while may only be throwing keys away. */
	if (tty.raw && !mode.c_cc[VMIN])
		tty.activity.wait = MIN(tty.activity.wait, TIMED_READ);
	/*
	 * In raw mode, a relay shows itself by turning off output processing. In canonical mode,
	 * suspect one if /proc hides a process, and yet nothing is reading our terminal.
	 */
	if (tty.raw)
		tty.indirect = !(mode.c_oflag & OPOST) &&
			       !(tty.activity.inner && tty.activity.wait > WAIT_UNKNOWN);
	else
		tty.indirect = tty.activity.refused && terminal->shows_readers &&
			       !survey.has_reader;
	if (tty.activity.inner)
		inspect_inner_terminal(&tty);

	/* If the command changed state during the scan, the result is out of date. */
	if (read_mode(terminal).c_lflag != mode.c_lflag ||
	    has_blocked_reader(terminal) != survey.has_reader)
		tty.activity = (struct activity){ .running = true, .cpu = tty.activity.cpu };
	if (relay_output(terminal))
		tty.activity.running = true;
	return tty;
}

void type_keys(struct terminal *terminal, const char *keys)
{
	/* The terminal is empty, and has room for a whole line. */
	if (write(terminal->master, keys, strlen(keys)) != (ssize_t)strlen(keys)) {
		int error = errno;

		kill_command(&terminal->command, terminal->master);
		fail(error, "cannot type an answer");
	}
}
