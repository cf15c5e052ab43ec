/* SPDX-License-Identifier: GPL-2.0-only */
/* Running one round in a child process, and checking what it leaves behind. */
#ifndef ROUNDS_H
#define ROUNDS_H

#include "chain.h"

/* Call this once. It exits with CANNOT_TELL if the kernel lacks the counters for the leak check. */
void prepare_rounds(bool real_time);
/* Runs @strategy on a new chain of these @count paths, and leaves the result in chain->result. */
void run_round(const struct path *const chosen[], int count, void (*strategy)(void), uint64_t seed);
/* Runs test_full_buffers() on @path, and fails that round unless its pages are freed again. */
void check_for_leaks(const struct path *path);

#endif
