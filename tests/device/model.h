/* SPDX-License-Identifier: GPL-2.0-only */
/* What yesdev(4) promises of one open file, and random calls that hold the device to it. */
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
/* A call that breaks a promise is logged, and ends the process. */
void random_call(struct model *model);

#endif
