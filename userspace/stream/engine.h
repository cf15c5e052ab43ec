/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the engine. Any gain that a comment names was measured with yesbench. */
#ifndef ENGINE_H
#define ENGINE_H

#include <sys/uio.h>

#include "stream.h"

/* GNU's writes have this size, and dd's users rely on it. Larger datagrams risk EMSGSIZE. */
#define SMALL_WRITE	(8 << 10)

/* A Unix socket keeps at most this much in one compound page. */
#define SOCKET_BUFFER	(32 << 10)
/* A reader may resize the pipe, so its size is read again after this many calls. */
#define TEES_PER_CHECK	8
/* All but a few of a user's pipelines have pipes of this many slots. quota.c says why. */
#define FEW_SLOTS	32

/* A private pipe of whole lines, which tee() can pass on by reference for ever. */
struct batch {
	int fd;			/* the read end, or -1 */
	size_t size;
	size_t slots;		/* if its buffers are all the same */
};

#define NO_BATCH	((struct batch){ .fd = -1 })

/* write.c */
size_t whole_groups(struct line line, size_t room);
struct iovec next_lines(struct stream *stream, uint64_t position, size_t limit);
size_t up_to_the_end(const struct stream *stream, size_t size);
bool goes_on(const struct stream *stream, int error);
int write_until(struct stream *stream, size_t size, uint64_t end);

/* quota.c: returns the most slots that a pipe of ours may have. */
size_t claim_slots(void);

/* allowance.c */
/* Runs @method, and runs it again whenever it has stopped because of must_reload(). */
int send_by_reference(struct stream *stream, int (*method)(struct stream *));
/* Call this if the device has refused the line. */
void forgo_large_buffers(struct stream *stream);
/* Returns whether to give up the device's large buffers, or to take them up again. */
bool must_reload(struct stream *stream);

/* batch.c */
size_t open_pipe(int ends[2], size_t slots);
int open_device(const struct stream *stream);
struct batch load_buffer(struct stream *stream);
/* Returns how many bytes a second this CPU can read from a pipe that holds @buffer. */
double time_copy(struct batch buffer);
struct batch repeat_buffer(struct batch buffer, size_t size, size_t slots);
struct batch load_pages(const struct stream *stream);
struct batch load_pieces(const struct stream *stream);

/*
 * Each runs to the stream's end or until it is refused, leaves the stream at the next byte,
 * and returns 0 or the error.
 */
int fill_pipe(struct stream *stream);
int fill_pipe_in_sizes(struct stream *stream);
int send_without_tee(struct stream *stream);
int fill_socket(struct stream *stream);
int fill_file(struct stream *stream);
/* This one closes @batch. Now and then, between two lines, it asks @suits whether to go on. */
int send_staged(struct stream *stream, struct batch batch, bool (*suits)(struct stream *));

#endif
