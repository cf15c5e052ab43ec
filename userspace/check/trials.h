/* SPDX-License-Identifier: GPL-2.0-only */
/* A trial forces a relay down one path that a fast, blocking pipe never takes. */
#ifndef TRIALS_H
#define TRIALS_H

#include "pumps.h"

enum end { PIPE, WIDE_PIPE, NARROW_PIPE, NON_BLOCKING_PIPE, TIMED_SOCKET, TCP_SOCKET,
	   FAILING_FILE, FAILING_DEVICE };

struct trial {
	const char *name, *did, *cause;
	enum end input, output;
	struct line (*make_pattern)(uint64_t length);	/* NULL for the telling one */
	const uint64_t *lengths;	/* one run for each, up to UNKNOWN_LENGTH; or NULL */
	const uint64_t *on_sockets;	/* likewise, or NULL if it makes no sense there */
	size_t piece;			/* the most that is fed at once, or 0 */
	bool on_tcp_too;		/* run again into a socket, which splits small writes too */
	bool echoes;			/* our server sends each byte straight back */
	bool stops;			/* the command is stopped and continued when it blocks */
	ssize_t (*drain)(struct pumps *pumps);	/* takes some output; NULL for check_some() */
	enum { MUST_FINISH, MAY_GIVE_UP, MUST_FAIL, MUST_END } duty;
};

/* trials.c */
extern const struct trial trials[];

/* relay.c */
int open_failing_device(struct line pattern, uint64_t length);

/* pacing.c */
/* Fills the input before the command starts, so that no race decides what it first reads. */
void preload(struct pumps *pumps);
int feed_trial(struct pumps *pumps);
ssize_t read_slowly(struct pumps *pumps);
ssize_t read_at_the_end(struct pumps *pumps);
ssize_t leave_early(struct pumps *pumps);
void end_trial(struct pumps *pumps, struct command *command, struct result *result);

#endif
