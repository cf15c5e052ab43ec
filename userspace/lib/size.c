// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "size.h"

/* As in coreutils, K and KiB are 1024, and KB is 1000. Returns 0 for no such unit. */
static uint64_t parse_unit(const char *text)
{
	static const char prefixes[] = "KMGTPE";
	const char *prefix = strchr(prefixes, toupper((unsigned char)*text));
	uint64_t unit = 1;
	bool decimal;

	if (!*text)
		return 1;
	decimal = !strcmp(text + 1, "B");
	if (!prefix || (text[1] && !decimal && strcmp(text + 1, "iB")))
		return 0;
	for (int power = prefix - prefixes; power >= 0; power--)
		unit *= decimal ? 1000 : 1024;
	return unit;
}

uint64_t parse_size(const char *option, const char *text, uint64_t min, uint64_t max)
{
	uint64_t size, unit;
	char *end;

	errno = 0;
	size = strtoull(text, &end, 10);
	unit = parse_unit(end);
	if (!isdigit((unsigned char)*text) || !unit)
		fail(0, "bad size '%s' for %s: give a whole number, with K, M, G or T if you like",
		     text, option);
	if (errno || __builtin_mul_overflow(size, unit, &size) || size < min || size > max)
		fail(0, "bad size '%s' for %s: the range is %ju to %ju", text, option,
		     (uintmax_t)min, (uintmax_t)max);
	return size;
}

uint64_t parse_number(const char *option, const char *text, uint64_t max)
{
	uint64_t number;
	char *end;

	errno = 0;
	number = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || number > max)
		fail(0, "%s takes a whole number from 0 to %ju, not '%s'", option, (uintmax_t)max,
		     text);
	return number;
}
