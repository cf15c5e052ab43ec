/* SPDX-License-Identifier: GPL-2.0-only */
/* The ways to feed and to drain a transfer, for struct pace. */
#ifndef CHECK_PACE_H
#define CHECK_PACE_H

#include "transfer.h"

/* full_speed.c */
/* Writes the rest of @transfer's stream. --emit has one that is never started. */
int feed_at_full_speed(struct transfer *transfer);
ssize_t read_at_full_speed(struct transfer *transfer);

/* pace.c */
/* Fills the input, so that no race decides what the command first reads. */
void preload(struct transfer *transfer);
int feed_in_pieces(struct transfer *transfer);
int feed_with_a_pause(struct transfer *transfer);
int feed_in_round_trips(struct transfer *transfer);
int feed_and_watch(struct transfer *transfer);
ssize_t watch_and_read(struct transfer *transfer);
ssize_t read_slowly(struct transfer *transfer);
ssize_t read_at_the_end(struct transfer *transfer);
ssize_t leave_early(struct transfer *transfer);

#endif
