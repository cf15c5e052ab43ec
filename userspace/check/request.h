/* SPDX-License-Identifier: GPL-2.0-only */
/* What the user asked for, and the parts that main() hands it to. */
#ifndef REQUEST_H
#define REQUEST_H

#include "content.h"
#include "result.h"

struct check_request {
	struct content content;
	uint64_t length;	/* or UNKNOWN */
	size_t chunk;		/* or 0 */
	bool json, emit, verify, list;
	const char *trials;	/* their names; empty for all, and NULL for none */
	const char *skip;
	const char *tap;	/* its name, which may be empty */
	const char *connect, *listen;
	char **command;
	/* The first run of --trials found that the proxy outlives a connection that ends well. */
	bool proxy_serves_again;
};

/* options.c */
struct check_request parse_check_options(int argc, char *argv[]);

/* input.c */
struct result check_input(const struct check_request *request);

/* tap.c */
void run_tap(const char *name);

/* runner.c */
struct result run_plain(const struct check_request *request);
/* Runs and reports the trials, and returns the exit status. */
int run_trials(const struct check_request *request);
void list_trials(void);

#endif
