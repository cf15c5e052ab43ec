// SPDX-License-Identifier: GPL-2.0-only
/* Making two TCP sockets that are connected to each other. */
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tcp_pair.h"

static bool set_unless_zero(int fd, int level, int option, int value)
{
	return !value || !setsockopt(fd, level, option, &value, sizeof(value));
}

static bool set_congestion(int fd, const char *name)
{
	return !name || !setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, name, strlen(name));
}

/* This precedes the handshake: a congestion control that is set later keeps BBR's pacing. */
static bool set_options(int listener, int writer, struct tcp_options options)
{
	return set_unless_zero(writer, IPPROTO_TCP, TCP_MAXSEG, options.segment_size) &&
	       set_unless_zero(writer, IPPROTO_TCP, TCP_NODELAY, options.no_delay) &&
	       set_unless_zero(writer, SOL_SOCKET, SO_SNDBUF, options.send_buffer) &&
	       set_unless_zero(listener, SOL_SOCKET, SO_RCVBUF, options.receive_buffer) &&
	       set_congestion(listener, options.congestion) &&
	       set_congestion(writer, options.congestion);
}

/* Returns the reader's end, or -1. */
static int connect_and_accept(int writer, int listener, struct in_addr host)
{
	struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr = host };
	socklen_t size = sizeof(address);

	if (bind(listener, (struct sockaddr *)&address, size))
		return -1;
	if (listen(listener, 1))
		return -1;
	if (getsockname(listener, (struct sockaddr *)&address, &size))
		return -1;
	if (connect(writer, (struct sockaddr *)&address, size))
		return -1;
	return accept4(listener, NULL, NULL, SOCK_CLOEXEC);
}

bool make_tcp_pair_through(int ends[2], int listener, struct in_addr address,
			   struct tcp_options options)
{
	ends[1] = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (ends[1] < 0)
		return false;
	if (set_options(listener, ends[1], options)) {
		ends[0] = connect_and_accept(ends[1], listener, address);
		if (ends[0] >= 0)
			return true;
	}
	close(ends[1]);
	return false;
}

bool make_tcp_pair_with(int ends[2], struct tcp_options options)
{
	struct in_addr loopback = { htonl(INADDR_LOOPBACK) };
	int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	bool connected;

	if (listener < 0)
		return false;
	connected = make_tcp_pair_through(ends, listener, loopback, options);
	close(listener);
	return connected;
}
