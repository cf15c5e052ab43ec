/* SPDX-License-Identifier: GPL-2.0-only */
/* Treating the command and all of its descendants as one relay. */
#ifndef CHECK_DESCENDANTS_H
#define CHECK_DESCENDANTS_H

#include <stdint.h>

#include "lib/command.h"

/* A snapshot of all our descendants, from /proc. The counts are sums over them. */
struct usage {
	bool running;		/* a thread is runnable, or in uninterruptible sleep */
	bool has_unstopped;	/* a thread is neither stopped nor a zombie */
	double cpu;		/* in seconds */
	uint64_t calls, bytes;	/* of read() and write() */
};

struct usage read_usage(void);
/*
 * Returns in a new process that has no children, so that it never signals a process that it did
 * not start. The old process passes signals on to it, and exits with its status.
 */
void leave_inherited_children(char *words[]);
/*
 * As fork_command(), but the command's orphans stay among our descendants. The parent returns once
 * the child has called exec, and fails too if the child fails in its own setup.
 */
void fork_descendant(struct command *command, char *words[]);
/* Opens /dev/null for reading and writing, or fails. */
int open_null(void);
/*
 * Sends @first_signal to every descendant, and then SIGKILL. Unless the first is SIGSTOP, they get
 * a second in which to exit. It does nothing if @command has a pid of 0.
 */
void end_descendants(struct command *command, int first_signal);

#endif
