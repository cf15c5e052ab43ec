/* SPDX-License-Identifier: GPL-2.0-only */
/* The command and all its children, as one. */
#ifndef DESCENDANTS_H
#define DESCENDANTS_H

#include <stdint.h>

#include "lib/command.h"

struct usage {
	bool running, unstopped;
	double cpu;
	uint64_t calls, bytes;	/* of read() and write() */
};

struct usage read_usage(void);
/* As fork_command(), but the command's orphans stay among our descendants. */
void fork_descendant(struct command *command, char *words[]);
/* Sends them @first_signal, and then kills them. @command has a pid of 0 if there is none. */
void end_descendants(struct command *command, int first_signal);

#endif
