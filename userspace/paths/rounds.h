/* SPDX-License-Identifier: GPL-2.0-only */
/* The ways to drive a chain. Each returns only if it found nothing wrong. */
#ifndef ROUNDS_H
#define ROUNDS_H

#include "chain.h"

/* steps.c: one thread makes every call, and none blocks. So it knows what each must do. */
void measure_share(void);
void take_turns(void);

/* sleepers.c: each leg has a thread, which sleeps until its neighbour wakes it. */
void send_bursts(void);
void send_trickle(void);

/* rounds.c: these play a round in a process of its own, and leave the chain's finding. */
void prepare_rounds(bool real_time);
/* @hops ends in NULL, unless it is full. */
void play_round(const struct path *const hops[MAX_HOPS], void (*drive)(void), uint64_t seed);
/* This repeats measure_share() if memory is not given back. */
void play_plain_round(const struct path *path);
/* For a leg that bytes wait for, and that has not taken them. */
noreturn void report_stuck(void);

#endif
