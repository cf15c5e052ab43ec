/* SPDX-License-Identifier: GPL-2.0-only */
/* Printing the results as a table. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include "bench/row.h"

void print_machine(void);
void print_producers(const struct row *rows);
void print_row(const struct row *row);
void print_summaries(const struct row *rows);

#endif
