/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TCP_H
#define TCP_H

#include <stdbool.h>

/* Connects two sockets on the loopback. A @buffer_size makes their buffers and segments small. */
bool make_tcp_pair(int ends[2], int buffer_size);
/* The same, with a congestion control. One that is set after the handshake keeps BBR's pacing. */
bool make_tcp_pair_with(int ends[2], int buffer_size, const char *congestion);

#endif
