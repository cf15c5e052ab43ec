/* SPDX-License-Identifier: GPL-2.0-only */
/* A line of any bytes, and copies of it. */
#ifndef LINE_H
#define LINE_H

#include <stddef.h>

struct line {
	const char *bytes;
	size_t size;		/* with the newline */
};

#define DEFAULT_LINE ((struct line){ "y\n", 2 })

#define CACHE_LINE 64

/*
 * Short lines travel in groups that end on a CPU's cache line. A stray byte
 * would put all of a reader's later copies out of line, and slow them.
 */
static inline size_t group_size(struct line line)
{
	return line.size <= CACHE_LINE ? line.size * CACHE_LINE : line.size;
}

/* The size of as many whole groups as fit in @room, which may be none. */
static inline size_t whole_groups(struct line line, size_t room)
{
	return room - room % group_size(line);
}

struct line join_words(char *const words[]);
void repeat_line(struct line line, char *block, size_t size);

#endif
