/* SPDX-License-Identifier: GPL-2.0-only */
/* Making two TCP sockets that are connected to each other: ends[0] reads, and ends[1] writes. */
#ifndef TCP_PAIR_H
#define TCP_PAIR_H

#include <netinet/in.h>
#include <stdbool.h>

/* A writer sleeps only between two segments. With this size, they end inside its writes. */
#define ODD_SEGMENT_SIZE	1009

/* A member that is 0 or NULL keeps the kernel's default. */
struct tcp_options {
	int send_buffer;	/* SO_SNDBUF of the writer */
	int receive_buffer;	/* SO_RCVBUF of the reader */
	int segment_size;	/* TCP_MAXSEG of the writer */
	bool no_delay;		/* TCP_NODELAY of the writer */
	const char *congestion;	/* TCP_CONGESTION of both */
};

/* Connects a pair on the loopback. On failure, returns false with errno set. */
bool make_tcp_pair_with(int ends[2], struct tcp_options options);
/*
 * Does the same through @listener, a new TCP socket that may be in another network namespace. It
 * is bound to @address, and the caller closes it.
 */
bool make_tcp_pair_through(int ends[2], int listener, struct in_addr address,
			   struct tcp_options options);

#endif
