// SPDX-License-Identifier: GPL-2.0-only
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tcp.h"

/* A writer sleeps only between two segments, so these must end inside its writes. */
#define ODD_SEGMENT	1009

static bool set_size(int fd, int level, int option, int size)
{
	return !size || !setsockopt(fd, level, option, &size, sizeof(size));
}

static bool set_congestion(int fd, const char *name)
{
	return !name || !setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, name, strlen(name));
}

/* This precedes the handshake: a congestion control that is set later keeps BBR's pacing. */
static bool set_options(int listener, int writer, struct tcp_options options)
{
	return set_size(writer, IPPROTO_TCP, TCP_MAXSEG, options.segment_size) &&
	       set_size(writer, SOL_SOCKET, SO_SNDBUF, options.send_buffer) &&
	       set_size(listener, SOL_SOCKET, SO_RCVBUF, options.receive_buffer) &&
	       set_congestion(listener, options.congestion) &&
	       set_congestion(writer, options.congestion);
}

/* Returns the reader's end, or -1. */
static int connect_to_reader(int writer, struct tcp_options options)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	socklen_t size = sizeof(address);
	int reader = -1;

	if (listener < 0)
		return -1;
	if (set_options(listener, writer, options) && !bind(listener, (void *)&address, size) &&
	    !listen(listener, 1) && !getsockname(listener, (void *)&address, &size) &&
	    !connect(writer, (void *)&address, size))
		reader = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	close(listener);
	return reader;
}

bool make_tcp_pair_with(int ends[2], struct tcp_options options)
{
	ends[1] = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (ends[1] < 0)
		return false;
	ends[0] = connect_to_reader(ends[1], options);
	if (ends[0] < 0) {
		close(ends[1]);
		return false;
	}
	return true;
}

bool make_tcp_pair(int ends[2], int buffer_size)
{
	struct tcp_options options = { .send_buffer = buffer_size, .receive_buffer = buffer_size };

	if (buffer_size)
		options.segment_size = ODD_SEGMENT;
	return make_tcp_pair_with(ends, options);
}
