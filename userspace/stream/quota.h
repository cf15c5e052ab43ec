/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sharing the user's pipe quota. Each pipe slot comes out of it, and once it is spent, all of the
 * user's new pipes are tiny. Large pipes are up to 5 times as fast on two CPUs, but a full pipe
 * cannot shrink, so a pipeline that was fast and then paused keeps its slots. Therefore only a few
 * pipelines get large pipes, and the rest stay so small that the quota lasts for over 128.
 */
#ifndef QUOTA_H
#define QUOTA_H

#include <stdbool.h>

#define SMALL_PIPE_SLOTS	32
#define LARGE_PIPE_SLOTS	256

/* Returns whether this process may have large pipes. If so, that holds until it ends. */
bool claim_large_pipes(void);

#endif
