/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The table of producers: finding each on this machine, and deciding which rows it takes part in.
 */
#ifndef BENCH_PRODUCERS_H
#define BENCH_PRODUCERS_H

#include "bench/row.h"

extern struct producer producers[];
void add_peer(char *name_and_path);
char *find_sibling(const char *name);
const char *find_our_yes(void);
void find_producers(void);
/* Returns the path of a row's reader or relay, or NULL if it is a peer that is missing. */
const char *find_program(const struct row *row);
void keep_producers(const char *names);
bool takes_part(const struct producer *producer, const struct row *row);

#endif
