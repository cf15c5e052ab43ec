// SPDX-License-Identifier: GPL-2.0-only
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tcp.h"

/* A writer sleeps only between two segments, so these must end inside its writes. */
#define ODD_SEGMENT	1009

bool make_tcp_pair_with(int ends[2], int buffer_size, const char *congestion)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	socklen_t size = sizeof(address);

	ends[1] = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (buffer_size) {
		setsockopt(ends[1], IPPROTO_TCP, TCP_MAXSEG, &(int){ ODD_SEGMENT }, sizeof(int));
		setsockopt(listener, SOL_SOCKET, SO_RCVBUF, &buffer_size, sizeof(buffer_size));
		setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &buffer_size, sizeof(buffer_size));
	}
	for (int i = 0; congestion && i < 2; i++)
		if (setsockopt(i ? ends[1] : listener, IPPROTO_TCP, TCP_CONGESTION, congestion,
			       strlen(congestion)))
			return false;
	if (bind(listener, (void *)&address, size) || listen(listener, 1) ||
	    getsockname(listener, (void *)&address, &size) ||
	    connect(ends[1], (void *)&address, size))
		return false;
	ends[0] = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	close(listener);
	return ends[0] >= 0;
}

bool make_tcp_pair(int ends[2], int buffer_size)
{
	return make_tcp_pair_with(ends, buffer_size, NULL);
}
