/* SPDX-License-Identifier: GPL-2.0-only */
/* A TCP pair on which writes are short. */
#ifndef TCP_H
#define TCP_H

#include "tcp_pair.h"

/*
 * Connects two sockets on the loopback. A @buffer_size makes their buffers and segments small. On
 * failure, returns false with errno set.
 */
bool make_tcp_pair(int ends[2], int buffer_size);

#endif
