/* SPDX-License-Identifier: GPL-2.0-only */
/* A trial forces a relay down one path that a fast, blocking pipe never takes. */
#ifndef TRIALS_H
#define TRIALS_H

#include "link.h"

struct trial {
	struct description description;
	struct setup setup;
	struct content (*make_content)(uint64_t length);
	/* There is one run for each length, up to UNKNOWN. NULL means that it makes no sense. */
	const uint64_t *on_pipes, *on_tcp;
	/* If the runs pass, they are done again with these, unless they are zero. */
	enum end second_input, second_output;
	struct result (*second_exchange)(struct proxy *proxy);
	/*
	 * If a run fails, it is repeated with this content, which lacks what the trial asks about.
	 * If that fails too, it is reported instead, with this cause.
	 */
	struct content (*make_control)(uint64_t length);
	const char *control_cause;
	bool needs_server;		/* of ours, and not somebody else's echo */
	const char *needs_to_pass;	/* an earlier trial, without which this one says nothing */
};

/*
 * The first row is the run that has no --trials. The second is a short form of it that comes
 * before any trial, since a relay that fails there would fail them all for that one reason.
 */
enum { PLAIN_RUN, FIRST_RUN, FIRST_TRIAL };

extern const int trial_count;

/* Returns the row, with the usual values in the fields that it leaves out. */
struct trial get_trial(int index);

#endif
