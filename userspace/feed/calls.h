/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether the system call in which a thread sleeps waits for a terminal's keys. */
#ifndef CALLS_H
#define CALLS_H

#include "lib/processes.h"

struct call {
	enum { OTHER_CALL, UNKNOWN_CALL, REFUSED_CALL, POLL_CALL, READ_CALL } kind;
	bool timed;
	bool alone;		/* it waits for no other descriptor */
};

/* For the terminal that controls the thread. */
struct call inspect_call(const struct thread *thread);

#endif
