/* SPDX-License-Identifier: GPL-2.0-only */
/* A trial forces a relay down one code path that a fast, blocking pipe never exercises. */
#ifndef CHECK_TRIALS_H
#define CHECK_TRIALS_H

#include "check/link/link.h"

struct trial {
	struct description description;
	struct setup setup;
	struct content (*make_content)(uint64_t length);
	/* Lists of lengths, ended by UNKNOWN, with a run for each. NULL if it does not apply. */
	const uint64_t *on_pipes, *on_tcp;
	/* If the runs pass and any of these is set, they are repeated with that change. */
	enum endpoint second_input, second_output;
	struct result (*second_exchange)(struct proxy *proxy);
	/*
	 * If a run fails, it is repeated with this content, which lacks what the trial tests.
	 * If that fails too, it is reported instead, with this cause.
	 */
	struct content (*make_control)(uint64_t length);
	const char *control_cause;
	bool needs_server;		/* it needs --listen */
	const char *needs_to_pass;	/* an earlier trial, whose failure makes us skip this */
};

/*
 * The first row is the run that has no --trials. The second is a short form of it that comes
 * before any trial, since a relay that fails there would fail them all for that one reason.
 */
enum { PLAIN_RUN, FIRST_RUN, FIRST_TRIAL };

extern const int trial_count;

/* Returns the row, with default values in the fields that it leaves out. */
struct trial get_trial(int index);

#endif
