/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The strategies, which are the ways to move the stream through an open chain. A round runs one of
 * them, and it returns only if it found nothing wrong.
 */
#ifndef STRATEGIES_H
#define STRATEGIES_H

#include "chain.h"

/* Every thread has gone to sleep after this many microseconds. */
#define SETTLE_US	5000
/* How much of the stream most strategies move. */
#define ROUND_BYTES	(192 << 10)
/* These bytes are never in the stream. */
#define FOREIGN		"\377\376\375"

/* nonblocking.c: makes calls of random sizes in a random order, and checks the effects of each. */
void test_nonblocking(void);

/* blocking.c: these give each step a thread, which sleeps until its neighbour wakes it. */
void test_blocking(void);
/* This also fails if a small burst arrives late. */
void test_latency(void);

/* waiters.c */
void test_multiple_waiters(void);

/* bulk.c: this sets the result's by_reference. */
void measure_zero_copy(void);
/* This keeps every endpoint full. */
void test_full_buffers(void);

/*
 * bulk.c: call this after each pass over the steps. It sleeps if no bytes @moved, and fails the
 * round if none have for STUCK_SECONDS. It updates @last_progress, which is a time.
 */
void await_progress(bool moved, double *last_progress);

#endif
