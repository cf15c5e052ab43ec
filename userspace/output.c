// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <time.h>

#include "output.h"

#define MIN_NAP_US	20
#define MAX_NAP_US	4000

/* 0 if the output is no pipe. */
size_t count_output_slots(void)
{
	int size = fcntl(STDOUT_FILENO, F_GETPIPE_SZ);

	return size < 0 ? 0 : size / getpagesize();
}

/* -1 if the output is no socket. */
int socket_option(int name)
{
	socklen_t size = sizeof(int);
	int value;

	return getsockopt(STDOUT_FILENO, SOL_SOCKET, name, &value, &size) ? -1 : value;
}

/* A Unix socket wakes its writer when a quarter full, and by default one send is more. */
void grow_socket(void)
{
	/* The kernel doubles it. TCP sizes its own queue, unless it is told a size. */
	int half = SOCKET_QUEUE / 2;

	if (socket_option(SO_DOMAIN) == AF_UNIX && socket_option(SO_SNDBUF) < half / 2)
		setsockopt(STDOUT_FILENO, SOL_SOCKET, SO_SNDBUF, &half, sizeof(half));
}

/* A socket or a file system may report these once, so a second try would hide them. */
bool is_reported_once(int error)
{
	return error == ECONNRESET || error == ECONNABORTED || error == ECONNREFUSED ||
	       error == ETIMEDOUT || error == EHOSTUNREACH || error == ENETUNREACH ||
	       error == EIO || error == ENOSPC || error == EDQUOT;
}

/* Sleep while the reader takes half a pipeful, or it would have to wake us for each slot. */
void nap(uint64_t position, size_t pipeful)
{
	static double last_time, last_position;
	struct timespec now;
	double time, micros;

	clock_gettime(CLOCK_MONOTONIC, &now);
	time = now.tv_sec * 1e6 + now.tv_nsec / 1e3;
	micros = (time - last_time) / (position - last_position) * pipeful / 2;
	/* By default a timer may ring 50 microseconds late, when a fast reader has run dry. */
	if (!last_time)
		prctl(PR_SET_TIMERSLACK, 1UL);
	else if (micros >= MIN_NAP_US)
		usleep(MIN(micros, MAX_NAP_US));
	last_time = time;
	last_position = position;
}
