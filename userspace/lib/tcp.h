/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TCP_H
#define TCP_H

#include <stdbool.h>

/* A member that is 0 or NULL keeps the kernel's default. */
struct tcp_options {
	int send_buffer;	/* SO_SNDBUF of the writer, ends[1] */
	int receive_buffer;	/* SO_RCVBUF of the reader, ends[0] */
	int segment_size;	/* TCP_MAXSEG of the writer */
	const char *congestion;
};

/* Connects two sockets on the loopback. A @buffer_size makes their buffers and segments small. */
bool make_tcp_pair(int ends[2], int buffer_size);
/* The same, with options. On failure, both return false with errno set. */
bool make_tcp_pair_with(int ends[2], struct tcp_options options);

#endif
