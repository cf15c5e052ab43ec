/* SPDX-License-Identifier: GPL-2.0-only */
/* "make paths": which of this kernel's I/O paths pass bytes on by reference. */
#ifndef PATHS_H
#define PATHS_H

#include <stdbool.h>
#include <stdnoreturn.h>
#include <sys/types.h>

#define LENGTH	(4 << 20)

struct path {
	const char *name;
	/* Moves the LENGTH bytes of @device into the pipe @out, by this path. */
	void (*move)(int device, int out);
	/* A path that cannot carry the device's pages has its own test for a reference. */
	bool (*passes_references)(void);
};

extern const struct path paths[];

/* Each of these two ends the path. The first does so only if @result is negative. */
ssize_t must(ssize_t result, const char *call);
noreturn void end_without(const char *why);

#endif
