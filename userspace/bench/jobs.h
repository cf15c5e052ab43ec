/* SPDX-License-Identifier: GPL-2.0-only */
/* Whole jobs, each timed from start to exit. jobs.sh has what they do. */
#ifndef BENCH_JOBS_H
#define BENCH_JOBS_H

#include "row.h"

extern const char shell_jobs[], expect_jobs[];
extern const struct job question_jobs[], npm_jobs[], pinentry_jobs[], flood_jobs[], relay_jobs[],
	tap_jobs[], write_jobs[], verify_jobs[];
void probe_job(struct run *run);
void probe_exact(struct run *run);
void time_yescheck(struct run *run);

#endif
