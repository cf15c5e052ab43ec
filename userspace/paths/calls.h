/* SPDX-License-Identifier: GPL-2.0-only */
/* Making one system call of a transfer step, and checking its result. */
#ifndef CALLS_H
#define CALLS_H

#include "chain.h"

/*
 * Each of these three builds on the one before, and returns a count of bytes or a negative errno.
 * The first makes the call that @record describes, and checks nothing.
 */
ssize_t make_call(const struct transfer_step *step, const struct call_record *record,
		  off_t *offset);
/* Records the call, and checks its count and the file offsets. The caller judges any error. */
ssize_t try_call(struct transfer_step *step, size_t size);
/* Also checks the bytes, and advances the step. Any error but EAGAIN fails the round. */
ssize_t transfer(struct transfer_step *step, size_t size);

/* Returns a size for the next call, often one that is near a boundary. */
size_t random_call_size(struct transfer_step *step);
void make_nonblocking(struct transfer_step *step);
/* Fails the round with the message @what, unless these are the stream's bytes from @position on. */
void check_bytes(const char *bytes, off_t position, size_t size, const char *what);

#endif
