/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the engine. Any gain that a comment names was measured with yesbench. */
#ifndef ENGINE_H
#define ENGINE_H

#include <sys/uio.h>

#include "stream.h"

/* GNU's writes have this size, and dd's users rely on it. Larger datagrams risk EMSGSIZE. */
#define SMALL_WRITE	(8 << 10)
/* All but a few of a user's pipelines have pipes of this many slots. quota.c says why. */
#define FEW_SLOTS	32

/* write.c */
size_t whole_groups(struct line line, size_t room);
struct iovec next_lines(struct stream *stream, uint64_t position, size_t limit);
size_t up_to_the_end(const struct stream *stream, size_t size);
bool goes_on(const struct stream *stream, int error);
int write_until(struct stream *stream, size_t size, uint64_t end);

/* quota.c: returns the most slots that a pipe of ours may have. */
size_t claim_slots(void);

/*
 * Each runs to the stream's end or until it is refused, leaves the stream at the next byte,
 * and returns 0 or the error.
 */
int send_by_reference(struct stream *stream, size_t small_size);
int fill_file(struct stream *stream);

#endif
