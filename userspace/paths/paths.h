/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How an I/O path of the kernel is described. A path is a few system calls that move bytes from one
 * pipe to another, so any paths can be joined into a chain.
 */
#ifndef PATHS_H
#define PATHS_H

#include <stdbool.h>
#include <stddef.h>

#define MAX_PATH_STEPS	3

enum call { NO_CALL, SPLICE, TEE, SENDFILE, VMSPLICE, READ, WRITE, URING_SPLICE, URING_TEE };

/* An endpoint is where bytes wait between two calls. LOOPBACK and VETH are TCP sockets. */
enum endpoint_kind { PIPE, FIFO, UNIX, LOOPBACK, VETH, KTLS, TMPFS, EXT4, DEVICE, MEMORY, SINK };

/* The call takes its bytes from the endpoint of the previous step, and puts them in a new one. */
struct path_step {
	enum call call;
	enum endpoint_kind into;
};

struct path {
	const char *name;
	struct path_step steps[MAX_PATH_STEPS];
	bool from_device;	/* it reads the device itself, so it can only start a chain */
	bool shares_pages;	/* it passes on the pages of its own file or memory */
	bool copies;		/* it is not zero-copy on any kernel so far */
};

extern const struct path paths[];
extern const size_t path_count;

#endif
