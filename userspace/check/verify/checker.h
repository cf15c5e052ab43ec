/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a stream, and comparing it with the expected bytes. */
#ifndef CHECK_CHECKER_H
#define CHECK_CHECKER_H

#include <sys/types.h>

#include "diagnosis.h"
#include "yesdev.h"

/* The usual size of the pipes that yescheck makes, in pages. */
#define PIPE_SLOTS	64
/* A plain run enlarges the pipes of a fast relay to this size, which makes it a third faster. */
#define FAST_PIPE_SLOTS	256
/*
 * A command may write twice what it was fed, plus this much, before it counts as running away. The
 * margin covers one full pipe that we have sent but not yet counted.
 */
#define MAX_EXCESS	(FAST_PIPE_SLOTS * YESDEV_PRIVATE_CACHE_MAX)

struct checker {
	struct content content;
	int device, sink;		/* /dev/yes and its sink; each is -1 if unavailable */
	int staging[2];			/* a pipe of our own, between the input and the check */
	bool splicing;			/* every byte so far has gone to the sink */
	uint64_t received;
	struct evidence wrong;
	char bytes[MAX_BLOCK] __attribute__((aligned(4096)));
};

/* With @with_device, the driver's sink checks the stream if it can, and counts the references. */
void open_checker(struct checker *checker, struct content content, bool with_device);
void close_checker(struct checker *checker);
/* Checks the next @size bytes of the stream, which the caller has read. */
void check_bytes(struct checker *checker, const char *bytes, size_t size);
/* Reads and checks at most @limit bytes from @input. Returns as read() does. */
ssize_t check_some(struct checker *checker, int input, uint64_t limit);
/* As count_referenced(), but running out of descriptors is fatal. */
uint64_t read_sink_count(int sink);
/* The caller has set the totals in @result. This adds the count by reference, and the fault. */
void finish_checking(struct checker *checker, struct result *result);

#endif
