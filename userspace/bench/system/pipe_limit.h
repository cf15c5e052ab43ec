/* SPDX-License-Identifier: GPL-2.0-only */
/* Limiting the size of pipes with a seccomp filter, which needs no sysctl. */
#ifndef BENCH_PIPE_LIMIT_H
#define BENCH_PIPE_LIMIT_H

#include "bench/row.h"

/*
 * Makes F_SETPIPE_SZ fail with EPERM for more than one page, in this process and its children.
 * On failure, returns false with errno set.
 */
bool forbid_pipe_growth(void);
/* Installs that limit, and returns whether it works. Call this in a child. */
bool can_forbid_pipe_growth(const struct row *row);

#endif
