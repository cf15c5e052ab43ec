/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that choose a pattern. A bad one ends the program. */
#ifndef PATTERN_H
#define PATTERN_H

#include "line.h"

/* From --line or --pattern-file, either or both of which are NULL. */
struct line choose_pattern(char *line, const char *path);

#endif
