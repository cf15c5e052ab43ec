/* SPDX-License-Identifier: GPL-2.0-only */
/* What came of one run, and what that means for a trial. */
#ifndef RESULT_H
#define RESULT_H

#include "content.h"

#define MAX_RANGES	8

enum fault { NO_FAULT, LOST, REPEATED, OUT_OF_ORDER, CHANGED, ENDED_EARLY, RAN_ON, UNSURE,
	     CACHE_CHANGED };

/* Why a run did not end as it should. report.c has the words for each. */
enum ending { ENDED_WELL, NEVER_ENDED, NEVER_EXITED, STOPPED_READING, OUTPUT_STOPPED, OVERRAN,
	      WENT_ON, WAS_RESET, HALF_CLOSE_DROPPED, HALF_CLOSE_CLOSED, NEVER_DELIVERED,
	      PROXY_DIED };

/* A run of damaged bytes, and what was found there. */
struct range {
	enum { OTHER_BYTES, ZEROS, MISPLACED, OTHER_SEED } kind;
	uint64_t offset, size;
	struct origin origin;		/* of its first byte, for the last two kinds */
};

struct result {
	enum fault fault;
	uint64_t offset, size;		/* of the fault; the size may be UNKNOWN */
	uint64_t expected, received;	/* the first may be UNKNOWN */
	bool has_totals;		/* the stream was read to its end */
	char right[WINDOW], wrong[WINDOW];	/* from the offset on */
	size_t shown;			/* how many bytes those two hold */
	uint64_t other_seed;		/* from which the wrong bytes are, or UNKNOWN */
	struct range ranges[MAX_RANGES];	/* the first few */
	uint64_t range_count;		/* 0 unless they say more than the fault does */

	uint64_t referenced;		/* or UNKNOWN */
	bool foreign;			/* another program wrote it, from pages of its own */
	double seconds;
	double round_trip;		/* 0 if none was timed, and INFINITY if one never ended */
	double spin;			/* the share of a CPU that it used while it waited */
	uint64_t reached;		/* in each direction, if a time limit may cut the stream */
	bool other_length;		/* it is a stream that was made for another length */
	bool ends_mid_line;		/* an input of no given length ended inside a line */
	uint64_t line_length;		/* of the one long line in the stream, or 0 */

	int status;			/* the command's, as from wait() */
	enum ending ending;
	bool was_reset;			/* the receiver got ECONNRESET */
	bool serves_again;		/* the proxy served a new client after this run */
	bool interrupted;		/* we were told to end */
	bool unread;			/* its input was a file, and it read none of it */
	bool noteworthy;		/* it did what the trial's note describes */
	const char *unjudged;		/* why the run could not ask its question, or NULL */
	const char *direction;		/* through a proxy, if it went wrong in one */
	int connection;			/* of several, from 1; that is also its seed */
};

/* What a trial asks of a command, besides that no byte is wrong. */
enum duty { MUST_FINISH, MAY_GIVE_UP, MUST_FAIL, MUST_END };

/* The worse of two outcomes is the greater. */
enum outcome { SKIPPED, PASSED, GAVE_UP, NOTED, FAILED };

/* What a trial asks, and the words with which it is reported. */
struct description {
	const char *name, *did;
	const char *cause, *hang_cause;	/* the usual one, for wrong bytes and for a hang */
	const char *note;
	enum duty duty;
};

struct verdict {
	enum outcome outcome;
	const char *why;		/* for an outcome that the stream does not explain */
	const char *cause;
	struct result result;
};

/* verdict.c */
bool is_intact(const struct result *result);
bool has_crashed(int status);
struct verdict judge(const struct description *description, struct result result);

#endif
