/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef OUTPUT_H
#define OUTPUT_H

#include <errno.h>
#include <unistd.h>

/* As write(), but a device that takes nothing is full: asking again would never end. */
static inline ssize_t write_some(int fd, const void *bytes, size_t size)
{
	ssize_t written = write(fd, bytes, size);

	if (written)
		return written;
	errno = ENOSPC;
	return -1;
}

#endif
