/* SPDX-License-Identifier: GPL-2.0-only */
/* Running a command as a child that gets our signals, and stops and dies with us. */
#ifndef COMMAND_H
#define COMMAND_H

#include <poll.h>
#include <stdbool.h>
#include <stdnoreturn.h>
#include <sys/types.h>

/* These are the statuses that env and timeout use. */
#define OWN_FAILURE	125
#define CANNOT_RUN	126
#define NOT_FOUND	127

#define FOREVER		(-1)

struct command {
	char **words;
	pid_t pid;
	int signals;		/* a signalfd */
	int terminal;		/* the master side of one whose foreground gets signals, or -1 */
	bool apart;		/* it does not share our terminal */
	int stop_signal;	/* we raise this when the command stops, unless it is 0 */
	bool interrupted;	/* we were told to end */
	bool ended;
	int status;		/* once it has ended, as from wait() */
};

/* Returns in both processes, as fork() does; @command->pid is 0 in the child. */
void fork_command(struct command *command, char *words[]);
/* Become the command, with these as its standard descriptors; -1 leaves one as it is. */
noreturn void execute(char *words[], int input, int output, int errors);
/* Waits for a signal, or for @file, which may be NULL. Returns false after @seconds. */
bool await(struct command *command, struct pollfd *file, double seconds);
/* Returns whether @status, from wait(), is that of an execute() that failed. */
bool could_not_run(int status);
/* Ends this process with the exit status or signal in @status. */
noreturn void end_like(int status);

#endif
