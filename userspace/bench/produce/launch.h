/* SPDX-License-Identifier: GPL-2.0-only */
/* Starting a producer: as a process, or as a file that the reader reads directly. */
#ifndef BENCH_LAUNCH_H
#define BENCH_LAUNCH_H

#include "bench/row.h"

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
