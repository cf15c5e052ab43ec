// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli.h"
#include "pattern.h"
#include "yesdev.h"

struct line read_file(const char *path)
{
	static char bytes[YESDEV_PATTERN_MAX + 1];
	FILE *file = strcmp(path, "-") ? fopen(path, "r") : stdin;
	size_t size = file ? fread(bytes, 1, sizeof(bytes), file) : 0;

	if (!file || ferror(file))
		fail(errno, "cannot read '%s'", path);
	if (file != stdin)
		fclose(file);
	return (struct line){ bytes, size };
}

struct line choose_pattern(char *line, const char *path)
{
	struct line pattern;

	if (line && path)
		fail(0, "give --line or --pattern-file, not both");
	pattern = path ? read_file(path) : join_words((char *[]){ line, NULL });
	if (!pattern.size)
		fail(0, "the pattern in '%s' is empty", path);
	if (pattern.size > YESDEV_PATTERN_MAX)
		fail(0, "pattern too long: the limit is %d bytes", YESDEV_PATTERN_MAX);
	return pattern;
}
