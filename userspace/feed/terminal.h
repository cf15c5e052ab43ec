/* SPDX-License-Identifier: GPL-2.0-only */
/* A command on a terminal of its own. */
#ifndef TERMINAL_H
#define TERMINAL_H

#include "leader.h"
#include "term/screen.h"
#include "waiting.h"

struct terminal {
	struct command command;	/* the session leader, which exits with the command's status */
	int master, slave;	/* both are non-blocking */
	dev_t device;
	bool shows_readers;	/* an empty read of @slave tells whether another is blocked */
	bool output_is_terminal;		/* our own output is a terminal */
	struct screen screen;
	bool filtering;		/* only escape sequences that draw are passed to our output */
};

void open_terminal(struct terminal *terminal);
/* Passes the command's output to ours, and to the screen. Returns whether there was any. */
bool relay_output(struct terminal *terminal);
/* If the command was @cut_off, this also undoes what it did to our terminal. */
void relay_last_output(struct terminal *terminal, bool cut_off);
bool has_blocked_reader(const struct terminal *terminal);
/* Observes the terminal and the command. The caller fills in the time. */
struct tty_state inspect_terminal(struct terminal *terminal);
void type_keys(struct terminal *terminal, const char *keys);

#endif
