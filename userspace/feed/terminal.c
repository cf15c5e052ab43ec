// SPDX-License-Identifier: GPL-2.0-only
/* Reading, typing and looking at the command's terminal. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/cli.h"
#include "lib/io.h"
#include "terminal.h"

/* Adds to what is held. False means that all that the command has written so far was read. */
bool read_output(struct terminal *terminal)
{
	char packet[PIPE_BUF];
	ssize_t size = read(terminal->master, packet,
			    MIN(sizeof(packet), sizeof(terminal->output) - terminal->held));

	if (size <= 0)
		return false;
	terminal->flushed |= packet[0] & TIOCPKT_FLUSHREAD;
	memcpy(terminal->output + terminal->held, packet + 1, size - 1);
	terminal->held += size - 1;
	return true;
}

void drop_output(struct terminal *terminal, size_t size)
{
	terminal->held -= size;
	memmove(terminal->output, terminal->output + size, terminal->held);
}

/* Signals are still passed on while our reader is slow. */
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

/* The first @size bytes that are held go to our output, and into the question. */
void show_output(struct terminal *terminal, size_t size)
{
	extend_question(&terminal->question, terminal->output, size);
	while (size) {
		ssize_t written;
		int error;

		await_room(&terminal->command);
		written = write_some(STDOUT_FILENO, terminal->output, MIN(size, PIPE_BUF));
		error = errno;
		if (written > 0) {
			drop_output(terminal, written);
			size -= written;
		} else if (error != EAGAIN) {
			kill_session(terminal);
			if (error == EPIPE)
				end_like(SIGPIPE);
			fail(error, "standard output");
		}
	}
}

/* Returns whether there was anything to read. */
bool relay_output(struct terminal *terminal)
{
	bool any = read_output(terminal);

	show_output(terminal, terminal->held);
	return any;
}

void relay_last_output(struct terminal *terminal)
{
	/* A daemon might go on printing for ever. */
	tcflow(terminal->slave, TCOOFF);
	while (relay_output(terminal))
		;
}

struct termios terminal_mode(const struct terminal *terminal)
{
	struct termios mode = {};

	tcgetattr(terminal->master, &mode);
	return mode;
}

size_t count_unread(const struct terminal *terminal)
{
	int count = 0;

	/* Keys reach the slave through a worker, and poll() waits for that. */
	poll(&(struct pollfd){ terminal->slave, POLLIN, 0 }, 1, 0);
	ioctl(terminal->slave, FIONREAD, &count);
	return count;
}

/* A reader holds a lock while it sleeps, and even an empty read needs that lock. */
static bool is_being_read(const struct terminal *terminal)
{
	char none;

	return !count_unread(terminal) && read(terminal->slave, &none, 0) < 0 && errno == EAGAIN;
}

bool has_blocked_reader(const struct terminal *terminal)
{
	struct termios mode;

	if (!is_being_read(terminal))
		return false;
	mode = terminal_mode(terminal);
	/* A read that will not wait is no question. Looking twice rules out most of the others. */
	return (mode.c_lflag & ICANON || mode.c_cc[VMIN]) && is_being_read(terminal);
}

void type_keys(struct terminal *terminal, const char *keys, size_t size)
{
	/* The terminal is empty, and has room for a whole line. */
	if (write(terminal->master, keys, size) != (ssize_t)size) {
		int error = errno;

		kill_session(terminal);
		fail(error, "cannot type an answer");
	}
}
