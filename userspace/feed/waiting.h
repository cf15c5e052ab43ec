/* SPDX-License-Identifier: GPL-2.0-only */
/* What the command's processes are doing, as /proc shows it. */
#ifndef WAITING_H
#define WAITING_H

#include <stdbool.h>
#include <sys/types.h>

/* These are in rising order of how sure it is that keys are wanted. */
enum wait {
	NOT_WAITING,
	UNCLEAR,	/* /proc refuses, or does not say what the wait is for */
	LISTENING,	/* in poll() or the like, and it has a timer or a child to wake for too */
	PAUSING,	/* on the terminal alone, with a time limit */
	ATTENTIVE,	/* on the terminal and other descriptors, with no timer and no child */
	ASKING,		/* as good as reading, but another thread, or a hidden one, may draw */
	READING,
};

struct activity {
	enum wait wait;
	bool running;		/* some thread can run, so output may be on its way */
	double cpu;		/* seconds, of all the processes */
	dev_t inner;		/* the terminal that is waited on, if the command made it */
	bool refused;		/* /proc hides a process, as it does one that is setuid */
	pid_t reader;		/* the process that waits, if that is known */
	char program[16];	/* its name */
};

/* One look at the terminal. The screen holds all that was printed before it. */
struct tty_state {
	double now;
	struct activity activity;
	size_t unread;		/* keys that we typed, and it has not read */
	bool raw, echoes;
	bool indirect;		/* keys may be kept for a later question, as by sudo or ssh */
};

struct survey {
	pid_t leader;		/* the command is its descendants */
	dev_t terminal;
	bool raw, echoes, has_reader;
};

struct activity survey_command(const struct survey *survey);

#endif
