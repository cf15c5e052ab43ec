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
/* Of the JSON. Raised only if a key changes its meaning or goes. */
#define FORMAT_VERSION	1
#define TEXT_SIZE	83
#define PIPE_SLOTS	64
/* A command may print twice what it was fed, and this: a send that is not yet counted. */
#define MAX_EXCESS	(PIPE_SLOTS * YESDEV_PRIVATE_CACHE_MAX)
#define UNKNOWN_LENGTH		ENDLESS
/* The most that is read and compared at once. */
#define SPAN		(32 << 10)

struct check_request {
	struct line pattern;
	bool telling;		/* the default pattern, in which a WINDOW tells its own offset */
	uint64_t length;	/* or UNKNOWN_LENGTH */
	size_t chunk;		/* or 0 */
	bool json, emit, verify;
	const char *trials;	/* their names; empty for all, and NULL for none */
	const char *connect, *listen;
	char **command;
};

/* What is noted of the wrong bytes, in a fixed space. */
struct evidence {
	uint64_t count, first, last;
	int64_t surplus[256];		/* for each byte value: how many more came than should */
	char window[WINDOW];		/* what came, from the first wrong byte on */
	size_t window_size;
	uint64_t resumes;		/* where the window is in the pattern, or UNKNOWN_LENGTH */
	bool strayed;			/* later bytes did not follow on from there */
};

struct checker {
	struct line pattern;
	const char *copies;		/* of the pattern: enough for a SPAN from any place */
	int device, sink;		/* or -1 */
	int aside[2];			/* a pipe */
	bool splicing;			/* to the sink */
	bool indirect;			/* the input is no pipe */
	uint64_t received;
	struct evidence wrong;
};

enum fault { NO_FAULT, LOST, REPEATED, OUT_OF_ORDER, CHANGED, ENDED_EARLY, RAN_ON, UNSURE,
	     CACHE_CHANGED };

struct result {
	enum fault fault;
	uint64_t offset, size;		/* of the fault; the size may be UNKNOWN_LENGTH */
	uint64_t expected, received;	/* the first may be UNKNOWN_LENGTH */
	bool has_totals;		/* the stream was read to its end */
	char right[WINDOW], wrong[WINDOW];	/* from the offset on */
	size_t shown;			/* how many bytes those two hold */
	uint64_t referenced;		/* or UNKNOWN_LENGTH */
	bool foreign;			/* another program wrote it, from pages of its own */
	bool unread;			/* its input was a file, and it read none of it */
	double seconds;
	int status;			/* the command's, as from wait() */
	const char *killed;		/* why we ended the command, or NULL */
	const char *direction;		/* through a proxy, if it went wrong in one */
};

/* Two values of @killed that callers test for, by comparing addresses. */
extern const char *const never_ended, *const went_on;

/* options.c */
struct check_request parse_check_options(int argc, char *argv[]);

/* pattern.c */
struct line make_telling_pattern(uint64_t length);
struct line make_binary_pattern(uint64_t length);
struct line make_text_pattern(uint64_t length);

/* checker.c */
void open_checker(struct checker *checker, struct line pattern, bool with_device);
const char *right_bytes(const struct checker *checker, uint64_t position);
ssize_t check_some(struct checker *checker, int input, uint64_t limit);
uint64_t count_referenced(const struct checker *checker);
/* The first wrong byte in the device's cache, or UNKNOWN_LENGTH. */
uint64_t check_cache(const struct checker *checker);

/* diagnosis.c */
void note_wrong_bytes(struct checker *checker, const char *bytes, size_t size);
void diagnose(const struct checker *checker, bool telling, struct result *result);

/* input.c */
struct result check_input(const struct check_request *request);

/* relay.c and proxy.c. @trial is NULL for a plain run. */
struct trial;
struct result check_relay(const struct check_request *request, const struct trial *trial);
struct result check_proxy(const struct check_request *request, const struct trial *trial);

/* verdicts.c: runs and reports the trials, and returns the exit status. */
int run_trials(const struct check_request *request);

/* report.c */
bool is_intact(const struct result *result);
int shell_status(const struct result *result);
/* What went wrong, with @separator between two things. */
void print_trouble(const struct result *result, const char *separator);
void print_report(const struct result *result);
/* The keys of a result, each after a comma. */
void put_trouble(const struct result *result);
void put_text(const char *key, const char *text);
void print_json(const struct result *result);

#endif
