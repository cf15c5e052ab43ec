/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The producers that need no --peer option: classic ways to write yes, sources that show a limit,
 * and the programs that do whole jobs.
 */
#ifndef BENCH_BUILTINS_H
#define BENCH_BUILTINS_H

#include "bench/row.h"

extern const struct producer builtins[];

#endif
