// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "io.h"

/* The most that Linux gives an ordinary user by default. Root takes no more. */
#define LARGEST_PIPE	(1 << 20)

ssize_t write_some(int fd, const void *bytes, size_t size)
{
	ssize_t written = write(fd, bytes, size);

	if (written)
		return written;
	errno = ENOSPC;
	return -1;
}

size_t count_slots(int fd)
{
	int size = fcntl(fd, F_GETPIPE_SZ);

	return size < 0 ? 0 : size / getpagesize();
}

size_t grow_pipe(int fd, size_t slots)
{
	size_t page = getpagesize(), has = count_slots(fd);

	for (size_t wanted = MIN(slots, LARGEST_PIPE / page); has && wanted > has; wanted /= 2)
		if (fcntl(fd, F_SETPIPE_SZ, (int)(wanted * page)) > 0)
			return wanted;
	return MIN(has ?: 1, slots);
}
