/* SPDX-License-Identifier: GPL-2.0-only */
/* What the command's processes are doing, as /proc shows it. */
#ifndef WAITING_H
#define WAITING_H

#include <stdbool.h>
#include <sys/types.h>

/* In rising order of how sure it is that keys are wanted. */
enum wait {
	NOT_WAITING,
	HIDDEN,	/* /proc refuses: setuid, hidepid, or another architecture */
	LISTENING,	/* in poll() or the like, and it has a timer or a child to wake for too */
	ATTENTIVE,	/* the same with neither, or on the terminal alone */
	ASKING,		/* as good as reading, but the screen may lag behind */
	READING,
};

struct activity {
	enum wait wait;
	bool running;		/* some thread can run, so output may be on its way */
	double cpu;		/* seconds, of all the processes */
	dev_t inner;		/* the terminal that is waited on, if the command made it */
};

struct survey {
	pid_t leader;		/* the command is its descendants */
	dev_t terminal;
	bool raw, has_reader;
};

struct activity survey_command(const struct survey *survey);

#endif
