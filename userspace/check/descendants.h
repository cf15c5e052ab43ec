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
/*
 * Returns in a new process that has no children, so that all its descendants will be its own work.
 * The old process passes signals on to it, and ends as it does.
 */
void leave_inherited_children(char *words[]);
/*
 * As fork_command(), but the command's orphans stay among our descendants. The parent returns once
 * the child has called exec, and fails too if the child fails in its own set-up.
 */
void fork_descendant(struct command *command, char *words[]);
/* Opens /dev/null for reading and writing, or fails. */
int open_null(void);
/* Sends them @first_signal, and then kills them. @command has a pid of 0 if there is none. */
void end_descendants(struct command *command, int first_signal);

#endif
