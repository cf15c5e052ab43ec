/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the engine's files share. docs/design.md explains how they fit together. Any gain that a
 * comment names was measured with yesbench.
 */
#ifndef ENGINE_H
#define ENGINE_H

#include <errno.h>
#include <sys/uio.h>

#include "stream.h"

/* GNU's writes have this size, and dd's users rely on it. Larger datagrams risk EMSGSIZE. */
#define SMALL_WRITE	(8 << 10)

/* A method gives this if a call of its own fails, since that error says nothing of the output. */
#define METHOD_FAILED	EOPNOTSUPP

/* write.c */

/* Returns the size of as many whole lines as should go in @room bytes, which may be none. */
size_t whole_lines(struct line line, size_t room);
/* Returns up to @limit bytes of the stream, from @position on, in memory that never changes. */
struct iovec next_lines(struct stream *stream, uint64_t position, size_t limit);
/* Returns @size, or the number of bytes that the stream has left if that is less. */
size_t up_to_the_end(const struct stream *stream, size_t size);
bool should_continue(const struct stream *stream, int error);
/* Writes up to byte @end, in calls of at most @size bytes. Returns 0, or the error. */
int write_until(struct stream *stream, size_t size, uint64_t end);
/* Writes about @size bytes, and stops at the end of a line. Returns 0, or the error. */
int write_lines(struct stream *stream, size_t size);

/*
 * There is one method for each kind of output, in a file of that name. A method runs until the
 * stream ends or a call is refused, and returns 0 or the error. Either way, stream->position is
 * the next byte to send, so plain writes can take over.
 */
int fill_pipe(struct stream *stream);
int fill_socket(struct stream *stream);
int fill_file(struct stream *stream);
/* direct.c: the method for a pipe or a socket that must do without tee(). */
int send_directly(struct stream *stream);

#endif
