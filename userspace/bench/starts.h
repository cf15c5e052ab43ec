/* SPDX-License-Identifier: GPL-2.0-only */
/* The ways in which a producer is started. */
#ifndef BENCH_STARTS_H
#define BENCH_STARTS_H

#include "row.h"

int start_yes(struct run *run, const int ends[2]);
int start_cat(struct run *run, const int ends[2]);
int start_yesfeed(struct run *run, const int ends[2]);
int start_builtin(struct run *run, const int ends[2]);
int open_source(struct run *run, const int ends[2]);
int open_small_file(struct run *run, const int ends[2]);
int open_nothing(struct run *run, const int ends[2]);
/* Starts the run's producer on a new pipe, and returns what the reader reads. */
int start_on_pipe(struct run *run);

#endif
