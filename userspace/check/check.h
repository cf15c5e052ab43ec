/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CHECK_H
#define CHECK_H

#include <sys/types.h>

#include "lib/device.h"
#include "stream/stream.h"

/* A prime, so that no size that programs like is a whole number of periods. */
#define PERIOD		65521
/* Any run of this many bytes is found only once in a period. */
#define WINDOW		16
#define PIPE_SLOTS	64
#define UNKNOWN		ENDLESS
/* The most that is read and compared at once. */
#define SPAN		(32 << 10)

struct check_request {
	struct line pattern;
	bool telling;		/* the pattern is ours, whose bytes tell where they belong */
	uint64_t length;	/* or UNKNOWN */
	size_t chunk;		/* or 0 */
	bool json;
	char **command;
};

/* What is noted of the wrong bytes, in a fixed space. */
struct evidence {
	uint64_t count, first, last;
	int64_t surplus[256];		/* of each value, over the right bytes */
	char window[WINDOW];		/* from the first one on */
	size_t window_size;
	uint64_t resumes;		/* where that is in the pattern, or UNKNOWN */
	bool strayed;			/* it did not go on from there to the end */
};

struct checker {
	struct line pattern;
	const char *copies;		/* of it, enough for a SPAN from any place */
	int device, sink;		/* or -1 */
	int aside[2];			/* a pipe */
	bool splicing;			/* to the sink */
	uint64_t received;
	struct evidence wrong;
};

enum fault { NO_FAULT, LOST, REPEATED, OUT_OF_ORDER, CHANGED, ENDED_EARLY, RAN_ON, UNSURE };

struct result {
	enum fault fault;
	uint64_t offset, size;		/* of the fault; the size may be UNKNOWN */
	uint64_t expected, received;	/* the first may be UNKNOWN */
	bool has_totals;		/* the stream was read to its end */
	uint64_t referenced;		/* or UNKNOWN */
	double seconds;
	int status;			/* the command's, as from wait() */
	const char *killed;		/* why we ended the command, or NULL */
};

/* options.c */
struct check_request parse_check_options(int argc, char *argv[]);

/* pattern.c */
struct line make_telling_pattern(uint64_t length);

/* checker.c */
void open_checker(struct checker *checker, struct line pattern);
const char *right_bytes(const struct checker *checker, uint64_t position);
ssize_t check_some(struct checker *checker, int input, uint64_t limit);
uint64_t count_referenced(const struct checker *checker);

/* diagnosis.c */
void note_wrong_bytes(struct checker *checker, const char *bytes, size_t size);
void diagnose(const struct checker *checker, bool telling, struct result *result);

/* relay.c and input.c: each opens the checker, and sets all of the result but the fault. */
void check_relay(struct checker *checker, const struct check_request *request,
		 struct result *result);
void check_input(struct checker *checker, const struct check_request *request,
		 struct result *result);

/* report.c */
bool is_intact(const struct result *result);
void print_report(const struct result *result);
void print_json(const struct result *result);

#endif
