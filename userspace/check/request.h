/* SPDX-License-Identifier: GPL-2.0-only */
/* The parsed command line, and the entry point of each mode that main() can choose. */
#ifndef CHECK_REQUEST_H
#define CHECK_REQUEST_H

#include "content/content.h"
#include "result.h"

struct check_request {
	struct content content;
	uint64_t length;	/* --bytes, or UNKNOWN */
	size_t chunk;		/* --chunk, or 0 */
	bool json, emit, verify, list;
	/* Each of these is NULL if its option was not given. */
	const char *trials;	/* names separated by commas, or empty for all trials */
	const char *skip;	/* names separated by commas */
	const char *tap;	/* the tap's name, which may be empty */
	const char *connect, *listen;
	char **command;		/* its first word is NULL if there is no command */
	/* The first run of --trials found that the proxy outlives a connection that ends well. */
	bool proxy_serves_again;
};

/* options.c: exits after --help, --version or a usage error. */
struct check_request parse_check_options(int argc, char *argv[]);

/* modes/ */
struct result check_input(const struct check_request *request);
void emit_stream(const struct check_request *request);
void run_tap(const char *name);

/* trials/runner.c */
struct result run_plain(const struct check_request *request);
/* Runs and reports the trials, and returns the exit status. */
int run_trials(const struct check_request *request);
void list_trials(void);

#endif
