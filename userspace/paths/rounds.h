/* SPDX-License-Identifier: GPL-2.0-only */
/* The ways to drive a chain. Each returns only if it found nothing wrong. */
#ifndef ROUNDS_H
#define ROUNDS_H

#include "chain.h"

/* Every thread has gone to sleep after this long. */
#define SETTLE_US	5000

/* steps.c: one thread makes every call, and none blocks. So it knows what each must do. */
void measure_share(void);
void flood(void);
void take_turns(void);

/* sleepers.c: each leg has a thread, which sleeps until its neighbour wakes it. */
void send_bursts(void);
void send_trickle(void);

/* crowds.c */
void wake_crowds(void);

/* rounds.c: these play a round in a process of its own, and leave the chain's finding. */
void prepare_rounds(bool real_time);
void play_round(const struct path *const hops[], int count, void (*drive)(void), uint64_t seed);
/* This plays flood(), and sees that its memory is given back. */
void look_for_leaks(const struct path *path);
/* For a leg that bytes wait for, and that has not taken them. */
noreturn void report_stuck(void);

#endif
