// SPDX-License-Identifier: GPL-2.0-only
/* Reading numbers from files such as /proc/vmstat and fdinfo. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "proc_number.h"

#define TEXT_SIZE	(16 << 10)

static bool fail_with(int error)
{
	errno = error;
	return false;
}

static bool pread_text(int fd, char text[TEXT_SIZE])
{
	size_t size = 0;

	while (size < TEXT_SIZE) {
		ssize_t got = pread(fd, text + size, TEXT_SIZE - size, size);

		if (got < 0)
			return false;
		if (got == 0) {
			text[size] = '\0';
			return true;
		}
		size += got;
	}
	return fail_with(EFBIG);
}

static bool read_text(const char *path, char text[TEXT_SIZE])
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool was_read;

	if (fd < 0)
		return false;
	was_read = pread_text(fd, text);
	close(fd);
	return was_read;
}

/* Returns what follows @key on the first line that starts with it, or NULL. */
static const char *find_key(const char *text, const char *key)
{
	while (strncmp(text, key, strlen(key))) {
		text = strchr(text, '\n');
		if (!text)
			return NULL;
		text++;
	}
	return text + strlen(key);
}

static bool parse_number(const char *text, long long *number)
{
	char *end;

	/* strtoll() would skip a newline too, and take its number from the next line. */
	text += strspn(text, " \t");
	if (isspace((unsigned char)*text))
		return fail_with(ENODATA);
	errno = 0;
	*number = strtoll(text, &end, 10);
	if (end == text)
		return fail_with(ENODATA);
	return errno == 0;
}

static bool find_number(const char *text, const char *key, long long *number)
{
	const char *value = find_key(text, key);

	if (!value)
		return fail_with(ENODATA);
	return parse_number(value, number);
}

bool read_proc_number(const char *path, const char *key, long long *number)
{
	char text[TEXT_SIZE];

	return read_text(path, text) && find_number(text, key, number);
}

bool pread_proc_number(int fd, const char *key, long long *number)
{
	char text[TEXT_SIZE];

	return pread_text(fd, text) && find_number(text, key, number);
}

bool read_fdinfo_number(int fd, const char *key, long long *number)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", fd);
	return read_proc_number(path, key, number);
}

bool sum_proc_numbers(const char *path, const char *prefix, long long *sum)
{
	char text[TEXT_SIZE];
	const char *rest;

	if (!read_text(path, text))
		return false;
	rest = find_key(text, prefix);
	if (!rest)
		return fail_with(ENODATA);

	*sum = 0;
	while (rest) {
		const char *value = rest + strcspn(rest, " \t\n");
		long long number;

		if (!parse_number(value, &number))
			return false;
		*sum += number;
		rest = find_key(strchrnul(value, '\n'), prefix);
	}
	return true;
}
