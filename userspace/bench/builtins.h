/* SPDX-License-Identifier: GPL-2.0-only */
/* Producers that are part of this program. Each returns only if its output fails. */
#ifndef BENCH_BUILTINS_H
#define BENCH_BUILTINS_H

#include "row.h"

extern const struct producer builtins[];

#endif
