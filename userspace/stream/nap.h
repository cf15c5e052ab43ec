/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sleeping while a reader takes part of a full pipe. If we blocked, the reader would wake us at
 * each read, which halves the speed on one CPU.
 */
#ifndef NAP_H
#define NAP_H

#include <stddef.h>
#include <stdint.h>

/* The last nap. It is zeroed before the first. */
struct nap {
	double time, length;	/* in seconds: when it began, and how long it was meant to be */
	uint64_t position;
};

/* So far @position bytes have gone into the pipe, which now holds @pipeful. */
void nap(struct nap *last, uint64_t position, size_t pipeful);

#endif
