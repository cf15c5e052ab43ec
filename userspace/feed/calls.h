/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether the system call in which a thread sleeps waits for a terminal's keys. */
#ifndef CALLS_H
#define CALLS_H

#include "lib/processes.h"

struct call {
	enum {
		OTHER_CALL,	/* it does not wait for the terminal */
		UNKNOWN_CALL,	/* /proc does not show what it waits for */
		REFUSED_CALL,	/* /proc denies access to this process, as to a setuid one */
		POLL_CALL,	/* poll(), select() or epoll_wait() on the terminal */
		READ_CALL,	/* read() on the terminal */
	} kind;
	bool timed;		/* it has a timeout */
	bool alone;		/* it waits for no other descriptor */
};

/* "The terminal" is the controlling terminal of @thread. */
struct call inspect_call(const struct thread *thread);

#endif
