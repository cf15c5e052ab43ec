/* SPDX-License-Identifier: GPL-2.0-only */
/* The fixed operations whose instructions are counted. Each is a row of "make compare". */
#ifndef OPERATIONS_H
#define OPERATIONS_H

#include "paths.h"

#define MAX_OPERATIONS	64

/* The two functions run in a round of their own, on an open chain of @path. */
struct operation {
	const char *name;
	const struct path *path;
	void (*prepare)(void);
	void (*operate)(void);
};

/* Returns how many there are. @program is the user's own command line, or an empty list. */
size_t list_operations(struct operation operations[MAX_OPERATIONS], char *program[]);

#endif
