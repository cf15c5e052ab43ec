/* SPDX-License-Identifier: GPL-2.0-only */
/* Making one call of a leg, and checking what it alone can show. */
#ifndef CALLS_H
#define CALLS_H

#include "chain.h"

/* These return the result, or an error negated. The first checks nothing. */
ssize_t make_call(const struct leg *leg, const struct record *record, off_t *offset);
ssize_t try_call(struct leg *leg, size_t size);
/* Any error but EAGAIN is a fault. Returns how many bytes moved, or -EAGAIN. */
ssize_t take_step(struct leg *leg, size_t size);
size_t draw_size(struct leg *leg);
void stop_blocking(struct leg *leg);
/* It is a fault unless these are the stream's bytes from @position on. */
void check_bytes(const char *bytes, off_t position, size_t size, const char *what);

#endif
