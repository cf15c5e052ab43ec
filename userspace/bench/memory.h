/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory that pipes may point to, and so is never freed. */
#ifndef BENCH_MEMORY_H
#define BENCH_MEMORY_H

#include "row.h"

void *allocate(size_t size);
/* Each process gets another address, though all are forked from one. */
void *allocate_elsewhere(size_t size);
char *block_of_lines(struct line line, size_t size);

#endif
