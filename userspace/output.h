/* SPDX-License-Identifier: GPL-2.0-only */
/* What standard output is, and how to go easy on its reader. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

#define SOCKET_QUEUE	(1 << 20)

size_t count_output_slots(void);
int socket_option(int name);
void grow_socket(void);
bool is_reported_once(int error);
void nap(uint64_t position, size_t pipeful);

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
