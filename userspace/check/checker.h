/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a stream, and comparing it with the right bytes. */
#ifndef CHECKER_H
#define CHECKER_H

#include <sys/types.h>

#include "diagnosis.h"
#include "yesdev.h"

#define PIPE_SLOTS	64
/* A plain run enlarges the pipes of a fast relay this far, which makes it a third faster. */
#define FAST_PIPE_SLOTS	256
/* A command may print twice what it was fed, and this much more: a send not yet counted. */
#define MAX_EXCESS	(FAST_PIPE_SLOTS * YESDEV_PRIVATE_CACHE_MAX)

struct checker {
	struct content content;
	int device, sink;		/* or -1 */
	int aside[2];			/* a pipe */
	bool splicing;			/* to the sink */
	uint64_t received;
	struct evidence wrong;
	char bytes[SPAN] __attribute__((aligned(4096)));
};

void open_checker(struct checker *checker, struct content content, bool with_device);
void close_checker(struct checker *checker);
/* Checks the next @size bytes of the stream, which the caller has read. */
void check_bytes(struct checker *checker, const char *bytes, size_t size);
/* Takes @limit bytes at most, and returns as read() does. */
ssize_t check_some(struct checker *checker, int input, uint64_t limit);
/* As count_referenced(), but running out of descriptors is fatal. */
uint64_t read_sink_count(int sink);
/* @result has the totals. It gets the share by reference, and the fault. */
void finish_checking(struct checker *checker, struct result *result);

#endif
