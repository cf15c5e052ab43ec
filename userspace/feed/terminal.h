/* SPDX-License-Identifier: GPL-2.0-only */
/* A command on a terminal of its own. */
#ifndef TERMINAL_H
#define TERMINAL_H

#include "leader.h"
#include "term/screen.h"
#include "waiting.h"

struct terminal {
	struct command command;	/* the session's leader, which ends as the command does */
	int master, slave;	/* neither blocks */
	dev_t device;
	bool shows_readers;	/* an empty read of @slave tells whether another is blocked */
	bool watched;		/* our own output is a terminal */
	struct screen screen;
	bool filtering;		/* only what draws is passed on */
};

void open_terminal(struct terminal *terminal);
/* Passes the command's output to ours, and to the screen. Returns whether there was any. */
bool relay_output(struct terminal *terminal);
/* If the command was @cut_off, this also undoes what it did to our terminal. */
void relay_last_output(struct terminal *terminal, bool cut_off);
bool has_blocked_reader(const struct terminal *terminal);
/* Fills in all but the time. */
struct tty_state look_at(struct terminal *terminal);
void type_keys(struct terminal *terminal, const char *keys);

#endif
