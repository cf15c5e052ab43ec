/* SPDX-License-Identifier: GPL-2.0-only */
/* A command on a terminal of its own. */
#ifndef TERMINAL_H
#define TERMINAL_H

#include <termios.h>

#include "lib/command.h"
#include "question.h"

struct terminal {
	struct command command;
	int master, slave;	/* neither blocks */
	struct question question;
	bool flushed;		/* the command has thrown its input away */
	size_t held;		/* of @output: read, and not yet shown */
	char output[8 << 10];
};

/* session.c */
void start_session(struct terminal *terminal, char *words[]);
int open_slave(const struct terminal *terminal, int flags);
void kill_session(struct terminal *terminal);

/* terminal.c */
bool read_output(struct terminal *terminal);
void drop_output(struct terminal *terminal, size_t size);
void show_output(struct terminal *terminal, size_t size);
bool relay_output(struct terminal *terminal);
void relay_last_output(struct terminal *terminal);
struct termios terminal_mode(const struct terminal *terminal);
size_t count_unread(const struct terminal *terminal);
bool has_blocked_reader(const struct terminal *terminal);
void type_keys(struct terminal *terminal, const char *keys, size_t size);

/* offer.c */
struct offer {
	const char *keys;
	size_t size;
	struct termios mode;	/* that the keys were chosen for */
	double seconds;		/* that it stands */
	bool asked;		/* the command has shown a question */
};

bool make_offer(struct terminal *terminal, const struct offer *offer);

#endif
