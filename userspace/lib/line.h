/* SPDX-License-Identifier: GPL-2.0-only */
/* A line of any bytes, and copies of it. */
#ifndef LINE_H
#define LINE_H

#include <stdbool.h>
#include <stddef.h>

struct line {
	const char *bytes;
	size_t size;		/* with the newline */
};

#define DEFAULT_LINE ((struct line){ "y\n", 2 })

bool is_default_line(struct line line);
struct line join_words(char *const words[]);
void repeat_line(struct line line, char *block, size_t size);

#endif
