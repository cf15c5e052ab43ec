/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's I/O paths. Each is a hop from one pipe to another, so any of them can be chained. */
#ifndef PATHS_H
#define PATHS_H

#include <stdbool.h>
#include <stddef.h>

#define MAX_MOVES	3

enum call { SPLICE = 1, TEE, SENDFILE, VMSPLICE, READ, WRITE, URING_SPLICE, URING_TEE };

/* Where bytes wait between two calls. */
enum kind { PIPE, FIFO, UNIX, LOOPBACK, VETH, KTLS, TMPFS, EXT4, DEVICE, MEMORY, SINK };

struct move {
	enum call call;
	enum kind into;
};

struct path {
	const char *name;
	struct move moves[MAX_MOVES];
	bool from_device;	/* it needs no pipe before it, and can only start a chain */
	bool lends;		/* what it passes on are the pages of its own file or memory */
	bool copies;		/* on every kernel so far */
};

extern const struct path paths[];
extern const size_t path_count;

#endif
