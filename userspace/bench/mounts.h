/* SPDX-License-Identifier: GPL-2.0-only */
/* Mounts that no other process sees. */
#ifndef BENCH_MOUNTS_H
#define BENCH_MOUNTS_H

#include "row.h"

bool isolate_mounts(void);
bool hide_device(void);

#endif
