/* SPDX-License-Identifier: GPL-2.0-only */
/* Opening and closing the chain's pipes, sockets, files and memory. */
#ifndef ENDPOINTS_H
#define ENDPOINTS_H

#include "chain.h"

/* The stream's period is a prime, so that a byte from a wrong page or offset differs. */
#define PATTERN_SIZE	65521

bool kernel_before(int major, int minor);
/* Makes the endpoints and the transfer steps for the chain's paths. */
void open_chain(void);
/* Watches one end, edge-triggered, for becoming readable or writable. */
void add_to_epoll(int epoll, const struct endpoint *endpoint, enum end end);
/* Does nothing if that end is not open. */
void close_end(struct endpoint *endpoint, enum end end);
/* Closes everything but the device. */
void close_chain(void);

#endif
