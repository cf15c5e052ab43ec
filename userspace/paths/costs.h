/* SPDX-License-Identifier: GPL-2.0-only */
/* Counting the instructions of each operation, and sampling where they go. */
#ifndef COSTS_H
#define COSTS_H

#include <stdbool.h>
#include <stdio.h>

/*
 * Writes JSON objects to @file: one with each operation's count, and then one with each profile.
 *
 * A profile is slow to take. @baseline has a line "COUNT NAME" for each operation that has been
 * counted on the other kernel, and one whose count is about the same here gets no profile.
 * @program is as for list_operations(). Returns false if an operation gave a wrong result.
 */
bool count_costs(FILE *file, FILE *baseline, char *program[]);

#endif
