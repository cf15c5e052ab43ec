/* SPDX-License-Identifier: GPL-2.0-only */
/* Making mounts that no other process sees. */
#ifndef BENCH_MOUNTS_H
#define BENCH_MOUNTS_H

#include "bench/row.h"

bool isolate_mounts(void);
bool hide_device(void);

#endif
