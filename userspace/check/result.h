/* SPDX-License-Identifier: GPL-2.0-only */
/* The result of one run, and the verdict that a trial draws from it. */
#ifndef CHECK_RESULT_H
#define CHECK_RESULT_H

#include "content/content.h"

#define MAX_RANGES	8

/* What is wrong with the bytes. The Faults section of yescheck(1) describes each. */
enum fault {
	NO_FAULT,
	LOST,
	REPEATED,
	OUT_OF_ORDER,
	CHANGED,
	ENDED_EARLY,
	RAN_ON,
	UNSURE,		/* several faults, or none of those above */
	CACHE_CHANGED,	/* the device's own pages no longer hold the pattern */
};

/* Why a run did not end as it should. report/text.c has the message for each. */
enum ending {
	ENDED_WELL,
	NEVER_ENDED,		/* every byte arrived, but no end of file followed */
	NEVER_EXITED,
	STOPPED_READING,
	OUTPUT_STOPPED,
	OVERRAN,		/* the relay kept writing past the end of the stream */
	KEPT_READING,		/* it read all of its input, although its reader had left */
	WAS_RESET,
	HALF_CLOSE_DROPPED,	/* a proxy did not pass a half-close on */
	HALF_CLOSE_CLOSED,	/* a proxy answered a half-close by closing both directions */
	NEVER_DELIVERED,	/* a proxy accepted a client's bytes, and discarded them */
	PROXY_DIED,
};

/* A run of damaged bytes, and what was found there. */
struct range {
	enum { OTHER_BYTES, ZEROS, MISPLACED, OTHER_SEED } kind;
	uint64_t offset, size;
	struct origin origin;		/* where its first byte came from, if has_origin() */
};

static inline bool has_origin(const struct range *range)
{
	return range->kind == MISPLACED || range->kind == OTHER_SEED;
}

struct result {
	/* The bytes. */
	enum fault fault;
	uint64_t offset, size;		/* of the fault; the size may be UNKNOWN */
	uint64_t expected, received;	/* total lengths; @expected may be UNKNOWN */
	bool has_totals;		/* the stream was read to its end */
	char right[WINDOW], wrong[WINDOW];	/* the expected and received bytes at @offset */
	size_t shown;			/* how many bytes those two hold */
	uint64_t other_seed;		/* the seed that the wrong bytes come from, or UNKNOWN */
	struct range ranges[MAX_RANGES];	/* the first few damaged ranges */
	uint64_t range_count;		/* 0 unless the ranges say more than @fault does */
	bool other_length;		/* the stream was made for a different --bytes */
	bool ends_mid_line;		/* an input of no given length ended inside a line */
	uint64_t line_length;		/* of the one long line in the stream, or 0 */

	/* Measurements. */
	uint64_t referenced;		/* how many bytes arrived by reference, or UNKNOWN */
	bool external_writer;		/* another program wrote the stream, from its own pages */
	double seconds;			/* from the first byte of output to the last */
	double round_trip;		/* 0 if none was timed, and INFINITY if one never ended */
	double spin;			/* the share of a CPU that the relay used while waiting */
	uint64_t reached;		/* bytes in each direction, if there was a time limit */

	/* The relay's behaviour. */
	int status;			/* the command's, as from wait() */
	enum ending ending;
	bool was_reset;			/* the receiver got ECONNRESET */
	bool serves_again;		/* the proxy served a new client after this run */
	bool interrupted;		/* a signal told yescheck to exit */
	bool unread;			/* the input was a file, and the relay read none of it */
	bool noteworthy;		/* the relay did what the trial's note describes */
	const char *skip_reason;	/* why the run could not test its behaviour, or NULL */
	const char *direction;		/* in which a proxy failed, or NULL */
	int connection;			/* of several, counted from 1; this is also its seed */
};

/* What a trial requires of a command, besides that no byte is wrong. */
enum requirement {
	MUST_FINISH,	/* deliver the whole stream, and exit with 0 */
	MAY_GIVE_UP,	/* do that, or else exit with an error */
	MUST_FAIL,	/* exit with an error */
	MUST_END,	/* exit, with any status */
};

enum outcome { SKIPPED, PASSED, GAVE_UP, NOTED, FAILED };

/* What a trial requires, and the words with which it is reported. */
struct description {
	const char *name;
	const char *action;		/* what the trial does to the relay */
	const char *cause, *hang_cause;	/* the usual cause of wrong bytes, and of a hang */
	const char *note;		/* the message if the outcome is NOTED */
	enum requirement requirement;
};

struct verdict {
	enum outcome outcome;
	const char *why;		/* explains an outcome that @result does not, or is NULL */
	const char *cause;		/* the usual cause, if the outcome is FAILED */
	struct result result;
};

/* trials/verdict.c */
bool is_intact(const struct result *result);
bool has_crashed(int status);
bool failed_at_half_close(const struct result *result);
struct verdict judge(const struct description *description, struct result result);

#endif
