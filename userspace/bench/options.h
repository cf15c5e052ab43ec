/* SPDX-License-Identifier: GPL-2.0-only */
/* Parsing yesbench's command line. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include <stdbool.h>

#define MAX_PRODUCERS	80
#define MAX_REPEATS	400

struct settings {
	double window;			/* seconds that a sample lasts */
	int repeats;
	const char *new_pv;
	double precision;		/* 0, or the uncertainty that ratios must reach */
};

struct options {
	struct settings settings;
	char *peers[MAX_PRODUCERS + 1];
	const char *rows, *only, *json;
	const char *old, *new;		/* the files to compare */
	bool list, machine;
};

struct options parse_bench_options(int argc, char *argv[]);

#endif
