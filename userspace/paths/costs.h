/* SPDX-License-Identifier: GPL-2.0-only */
/* What fixed operations cost, on a clock whose nanosecond is one instruction. */
#ifndef COSTS_H
#define COSTS_H

#include "lib/json.h"
#include "paths.h"

/* costs.c: each adds a line of JSON to the file, for each of its operations. */
void count_path(FILE *file, const struct path *path);
void count_small_operations(FILE *file);

/* profile.c */
void read_symbols(void);
/* Adds the share of each of the kernel's functions in @operate, unless perf events are missing. */
void add_profile(struct json *json, void (*operate)(void));

#endif
