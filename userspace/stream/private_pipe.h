/* SPDX-License-Identifier: GPL-2.0-only */
/* A pipe of which the engine holds both ends. */
#ifndef PRIVATE_PIPE_H
#define PRIVATE_PIPE_H

#include <stdbool.h>
#include <stddef.h>

struct private_pipe {
	int read_end, write_end;
	size_t slots;		/* how many of the requested slots it has, or 0 if it is closed */
};

/* A limit, or the user's quota, may give the pipe fewer than @slots. */
bool open_private_pipe(struct private_pipe *pipe, size_t slots);
/* This does nothing to a pipe that is zeroed, or that failed to open. */
void close_private_pipe(struct private_pipe *pipe);

#endif
