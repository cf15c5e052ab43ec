/* SPDX-License-Identifier: GPL-2.0-only */
/* The two threads that feed a command, and check its output. */
#ifndef PUMPS_H
#define PUMPS_H

#include <pthread.h>
#include <stdatomic.h>

#include "check.h"

struct pump {
	int fd;			/* our end of the command's pipe */
	pthread_t thread;
	atomic_ullong moved;
	atomic_bool done;
};

/* While they run, only what is atomic may be looked at. */
struct pumps {
	struct checker *checker;
	const struct check_request *request;
	struct stream stream;
	struct pump input, output;
	uint64_t length;	/* of the stream, or UNKNOWN until that is settled */
	double start, last_output;
	atomic_bool overrun;	/* the command prints far more than it was fed */
	atomic_bool stopping;
};

void start_pumps(struct pumps *pumps);
/* The stream has a length after this. */
void stop_pumps(struct pumps *pumps);

#endif
