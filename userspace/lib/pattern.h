/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that choose a pattern. A bad one ends the program. */
#ifndef PATTERN_H
#define PATTERN_H

#include "line.h"

/* Reads up to one byte more than a pattern may have, into memory that the next call reuses. */
struct line read_file(const char *path);
/* Takes the values of --line and --pattern-file. Either or both are NULL. */
struct line choose_pattern(char *line, const char *path);

#endif
