// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli.h"
#include "line.h"

bool is_default_line(struct line line)
{
	return line.size == DEFAULT_LINE.size && !memcmp(line.bytes, DEFAULT_LINE.bytes, line.size);
}

/* @words ends with NULL. With no words, the line is "y". */
struct line join_words(char *const words[])
{
	size_t size = 0;
	char *bytes, *end;

	if (!words[0])
		return DEFAULT_LINE;

	for (int i = 0; words[i]; i++)
		size += strlen(words[i]) + 1;
	bytes = malloc(size);
	if (!bytes)
		fail(errno, "cannot store the line");

	end = bytes;
	for (int i = 0; words[i]; i++) {
		end = stpcpy(end, words[i]);
		*end++ = words[i + 1] ? ' ' : '\n';
	}
	return (struct line){ bytes, size };
}

void repeat_line(struct line line, char *block, size_t size)
{
	memcpy(block, line.bytes, MIN(line.size, size));
	for (size_t filled = line.size; filled < size; filled *= 2)
		memcpy(block + filled, block, MIN(filled, size - filled));
}
