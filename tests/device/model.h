/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A model of one open file as yesdev(4) specifies it, and random calls that compare the device with
 * the model.
 */
#ifndef MODEL_H
#define MODEL_H

#include <liburing.h>

#include "support.h"

struct model {
	struct stream {
		int fd;
		bool configured, used;
		uint32_t flags;
		struct pattern pattern;
		uint64_t position, length;
		uint32_t buffer_size;
		uint64_t copied, referenced;
	} stream;
	bool signalled;			/* signals may come, and cut a read short */
	int pipe[2], copy[2], socket[2];
	struct io_uring ring;
	char *buffer;
};

void start_model(struct model *model);
/* Makes one random call. If the device and the model disagree, logs that and aborts. */
void random_call(struct model *model);

#endif
