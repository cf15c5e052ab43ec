/* SPDX-License-Identifier: GPL-2.0-only */
/* Allocating memory that pipes may refer to, and that is therefore never freed. */
#ifndef BENCH_MEMORY_H
#define BENCH_MEMORY_H

#include "bench/row.h"

void *allocate(size_t size);
/* Each process gets another address, though all are forked from one. */
void *allocate_staggered(size_t size);
char *block_of_lines(struct line line, size_t size);

#endif
