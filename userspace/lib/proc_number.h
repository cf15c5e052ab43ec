/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading numbers from files such as /proc/vmstat and fdinfo, whose lines are a key and a value.
 *
 * A key matches at the start of a line, and an empty one matches the first line. On failure these
 * functions return false with errno set: to ENODATA if no line has the key and then a number, and
 * to EFBIG if the file has 16 KiB or more.
 */
#ifndef PROC_NUMBER_H
#define PROC_NUMBER_H

#include <stdbool.h>

/* Reads the number that follows @key. */
bool read_proc_number(const char *path, const char *key, long long *number);
/* Does the same from the start of an open file, which can be read again for a newer value. */
bool pread_proc_number(int fd, const char *key, long long *number);
/* Does the same from the fdinfo of this process's descriptor @fd. */
bool read_fdinfo_number(int fd, const char *key, long long *number);
/* Adds up the numbers of all the keys that start with @prefix, such as "pgalloc_". */
bool sum_proc_numbers(const char *path, const char *prefix, long long *sum);

#endif
