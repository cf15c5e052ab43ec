/* SPDX-License-Identifier: GPL-2.0-only */
/* Gains named in comments are from yesbench, against a build without the feature. */
#ifndef SHIM_H
#define SHIM_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>

#include "lib/line.h"

#define WRITE_SIZE	(128 << 10)
/* The size of GNU's writes, on which dd's users rely. Larger datagrams risk EMSGSIZE. */
#define SMALL_WRITE	(8 << 10)

struct stream {
	struct line line;
	uint64_t position;	/* of the next byte */
	size_t max_slots;	/* in any one pipe that we make or enlarge */
	size_t filled;		/* of @block, with copies of the line */
	char block[WRITE_SIZE] __attribute__((aligned(4096)));
};

/* A private pipe of whole lines, which tee() can pass on by reference for ever. */
struct batch {
	int fd;			/* the read end, or -1 */
	size_t size;
};

#define NO_BATCH	((struct batch){ -1, 0 })

/* A batch whose lines span buffers, and a second pipe that keeps the place in it. */
struct staging {
	struct batch batch;
	int ends[2];
	size_t staged;
};

/* options.c */
struct line parse_yes_options(int argc, char *argv[]);

/* stream.c */
size_t whole_groups(struct line line, size_t room);
struct iovec next_lines(struct stream *stream, uint64_t position, size_t limit);
int advance(struct stream *stream, ssize_t moved);
int write_until(struct stream *stream, size_t size, uint64_t end);

/* quota.c */
size_t claim_slots(void);

/* batch.c */
struct batch load_buffer(struct line line);
struct batch repeat_buffer(struct batch buffer, size_t size, size_t slots);
bool open_staging(struct staging *staging, const struct stream *stream);
ssize_t send_staged(struct staging *staging);
void close_staging(struct staging *staging);

/* Each runs until it is refused, leaves the stream at the next byte, and returns the error. */
int fill_pipe(struct stream *stream);
int fill_socket(struct stream *stream);
int fill_file(struct stream *stream);

#endif
