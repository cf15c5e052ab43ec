/* SPDX-License-Identifier: GPL-2.0-only */
/* A command on a terminal of its own. */
#ifndef TERMINAL_H
#define TERMINAL_H

#include <limits.h>

#include "dialogue.h"
#include "lib/command.h"

struct terminal {
	struct command command;	/* the session's leader, which ends as the command does */
	int master, slave;	/* neither blocks */
	dev_t device;
	bool shows_readers;	/* an empty read of @slave tells whether another is blocked */
	bool watched;		/* our own output is a terminal */
	struct screen screen;
	size_t held;		/* of @output: the start of an escape sequence */
	char output[2 * PIPE_BUF];
};

/* leader.c */
void start_command(struct terminal *terminal, char *words[]);
void kill_command(struct terminal *terminal);

/* terminal.c */
void open_terminal(struct terminal *terminal);
int open_slave(const struct terminal *terminal, int flags);
/* Passes the command's output to ours, and to the screen. Returns whether there was any. */
bool relay_output(struct terminal *terminal);
void relay_last_output(struct terminal *terminal);
bool has_blocked_reader(const struct terminal *terminal);
/* Fills in all of a sight but its time. */
struct sight look_at(struct terminal *terminal);
void type_keys(struct terminal *terminal, const char *keys);

#endif
