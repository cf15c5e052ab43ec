/* SPDX-License-Identifier: GPL-2.0-only */
/* Making the chain's pipes, sockets, files and memory. scripts/vm/show-paths mounts and links. */
#ifndef PLACES_H
#define PLACES_H

#include "chain.h"

/* It repeats at no power of two, so a byte from a wrong offset shows. */
#define PATTERN_SIZE	65521

bool is_older_than(int major, int minor);
void open_chain(void);
void close_end(struct place *place, int end);
/* The device alone stays open. */
void close_chain(void);

#endif
