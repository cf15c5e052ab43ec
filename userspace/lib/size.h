/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SIZE_H
#define SIZE_H

#include <stdint.h>

/* Parses a value such as 10, 4K, 4KiB or 4KB. A bad one ends the program. */
uint64_t parse_size(const char *option, const char *text, uint64_t min, uint64_t max);
/* This does the same for a number that takes no unit. */
uint64_t parse_number(const char *option, const char *text, uint64_t max);

#endif
