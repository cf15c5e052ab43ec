/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that choose a pattern. A bad one ends the program. */
#ifndef PATTERN_H
#define PATTERN_H

#include "line.h"

/* Up to one byte more than a pattern may have, in memory that the next call uses again. */
struct line read_file(const char *path);
/* From --line or --pattern-file, either or both of which are NULL. */
struct line choose_pattern(char *line, const char *path);

#endif
