// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli.h"
#include "pattern.h"
#include "yesdev.h"

static struct line read_pattern(const char *path)
{
	static char bytes[YESDEV_PATTERN_MAX + 1];
	FILE *file = strcmp(path, "-") ? fopen(path, "r") : stdin;
	size_t size = file ? fread(bytes, 1, sizeof(bytes), file) : 0;

	if (!file || ferror(file))
		fail(errno, "cannot read '%s'", path);
	if (file != stdin)
		fclose(file);
	if (!size)
		fail(0, "the pattern in '%s' is empty", path);
	return (struct line){ bytes, size };
}

struct line choose_pattern(char *line, const char *path)
{
	struct line pattern;

	if (line && path)
		fail(0, "give --line or --pattern-file, not both");
	pattern = path ? read_pattern(path) : join_words((char *[]){ line, NULL });
	if (pattern.size > YESDEV_PATTERN_MAX)
		fail(0, "pattern too long: the limit is %d bytes", YESDEV_PATTERN_MAX);
	return pattern;
}
