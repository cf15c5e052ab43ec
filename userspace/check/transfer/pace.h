/* SPDX-License-Identifier: GPL-2.0-only */
/* The ways to feed and to drain a transfer, for struct pace. */
#ifndef CHECK_PACE_H
#define CHECK_PACE_H

#include "transfer.h"

/* full_speed.c */
/* Writes the rest of the stream. --emit calls this directly, without starting the transfer. */
int feed_at_full_speed(struct transfer *transfer);
ssize_t read_at_full_speed(struct transfer *transfer);

/* pace.c */
/* Fills the input before the command starts, so that no race decides what it first reads. */
void preload(struct transfer *transfer);
/* Writes a piece each time the relay has gone idle. If @pace.piece is 0, writes it all at once. */
int feed_in_pieces(struct transfer *transfer);
/* Leaves the relay without input for two seconds, halfway through the stream. */
int feed_with_a_pause(struct transfer *transfer);
/* Writes each piece only after the one before has come out, and times that. */
int feed_in_round_trips(struct transfer *transfer);
/* These two measure whether the relay spins: on an empty input, and on a full output. */
int feed_and_watch(struct transfer *transfer);
ssize_t watch_and_read(struct transfer *transfer);
/* Reads a little each time the relay has gone idle. */
ssize_t read_slowly(struct transfer *transfer);
/* Keeps the output's pages by reference for as long as possible, and only then checks them. */
ssize_t read_at_the_end(struct transfer *transfer);
/* Reads at most one byte, and closes the output. */
ssize_t close_reader_early(struct transfer *transfer);

#endif
