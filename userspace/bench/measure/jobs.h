/* SPDX-License-Identifier: GPL-2.0-only */
/* The rows that time a whole job, from its start to its exit. The jobs are in jobs.sh. */
#ifndef BENCH_JOBS_H
#define BENCH_JOBS_H

#include "bench/row.h"

extern const char shell_jobs[], expect_jobs[];
extern const struct job question_jobs[], npm_jobs[], pinentry_jobs[], flood_jobs[], relay_jobs[],
	tap_jobs[], write_jobs[], verify_jobs[];
void sample_job(struct run *run);
void sample_exact(struct run *run);
void time_yescheck(struct run *run);

#endif
