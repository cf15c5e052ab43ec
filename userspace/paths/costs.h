/* SPDX-License-Identifier: GPL-2.0-only */
/* Counting the instructions of fixed operations. Each operation adds one JSON object to @file. */
#ifndef COSTS_H
#define COSTS_H

#include <stdio.h>

#include "paths.h"

/* The operation is to move one CHUNK through @path. */
void count_path(FILE *file, const struct path *path);
/* The operations are small reads and writes, and a wake-up. */
void count_small_operations(FILE *file);

#endif
