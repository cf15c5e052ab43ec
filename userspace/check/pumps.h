/* SPDX-License-Identifier: GPL-2.0-only */
/* The two threads that feed a command, and check its output. */
#ifndef PUMPS_H
#define PUMPS_H

#include <stdatomic.h>

#include "check.h"
#include "lib/command.h"
#include "lib/thread.h"

struct pump {
	int fd;			/* our end, or -1 if the command has a file in its place */
	pthread_t thread;
	atomic_ullong moved;
	atomic_bool done;
};

/* While they run, only what is atomic may be looked at. */
struct pumps {
	struct checker checker;
	const struct check_request *request;
	const struct trial *trial;	/* or NULL */
	struct stream stream;
	struct pump input, output;
	bool sockets;
	int listener;		/* where the output's connection will be accepted, or -1 */
	int echo_listener;	/* the same, for a connection that we echo */
	atomic_ullong length;	/* of the stream, or UNKNOWN_LENGTH until that is settled */
	double start, reading_since, last_output;
	double first_output;
	atomic_bool has_output;	/* @first_output is set */
	atomic_bool overrun;	/* the command prints far more than it was fed */
	atomic_bool reset;	/* the peer reset the connection */
	atomic_bool stopping;
};

/* pumps.c */
struct pumps *open_pumps(const struct check_request *request, const struct trial *trial);
void start_pumps(struct pumps *pumps);
/* The stream has a length after this. */
void stop_pumps(struct pumps *pumps);

/* watch.c. @command has a pid of 0 if there is none. */
struct result run_pumps(struct pumps *pumps, struct command *command);
void start_command(struct command *command, char *words[]);
void end_command(struct command *command, int first_signal);

/* activity.c: of all our descendants. */
struct activity {
	bool running, unstopped;
	double cpu;
	uint64_t calls, bytes;	/* of read() and write() */
};

struct activity read_activity(void);

/* proxy.c */
int accept_stream(struct pumps *pumps, int listener);

#endif
