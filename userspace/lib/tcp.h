/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TCP_H
#define TCP_H

#include <stdbool.h>

/* As pipe(), on the loopback. Unless @buffer_size is 0, its buffers and segments are small. */
bool make_tcp_pair(int ends[2], int buffer_size);

#endif
