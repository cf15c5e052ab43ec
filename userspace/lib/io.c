// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "io.h"

/* By default Linux gives an ordinary user no larger pipe. We take no more as root. */
#define LARGEST_PIPE	(1 << 20)

ssize_t write_some(int fd, const void *bytes, size_t size)
{
	ssize_t written = write(fd, bytes, size);

	if (written)
		return written;
	errno = ENOSPC;
	return -1;
}

int write_all(int fd, const char *bytes, size_t size)
{
	while (size) {
		ssize_t written = write_some(fd, bytes, size);

		if (written < 0 && errno == EAGAIN)
			poll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, -1);
		else if (written < 0 && errno != EINTR)
			return errno;
		bytes += MAX(written, 0);
		size -= MAX(written, 0);
	}
	return 0;
}

bool is_refusal(int error)
{
	return error == EINVAL || error == ENOSYS || error == EPERM || error == EOPNOTSUPP;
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

int socket_option(int fd, int name)
{
	socklen_t size = sizeof(int);
	int value;

	return getsockopt(fd, SOL_SOCKET, name, &value, &size) ? -1 : value;
}
