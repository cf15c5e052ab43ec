/* SPDX-License-Identifier: GPL-2.0-only */
/* A transfer is one stream through a relay: one thread feeds it, and another checks the output. */
#ifndef TRANSFER_H
#define TRANSFER_H

#include <pthread.h>
#include <stdatomic.h>

#include "checker.h"
#include "descendants.h"

struct transfer;

/* How the stream is fed and drained. pace.h has the functions. */
struct pace {
	void (*preload)(struct transfer *transfer);	/* runs before a command on pipes starts */
	int (*feed)(struct transfer *transfer);		/* all of it; returns 0, or the error */
	ssize_t (*drain)(struct transfer *transfer);	/* some of it; returns as read() does */
	size_t piece;		/* the most that is fed at once, or 0 */
	double seconds;		/* after which the stream is cut short, or 0 */
	bool watches;		/* the command's use of the CPU is measured */
	bool stops;		/* the command is stopped and continued when it blocks */
	bool awaits_read;	/* each piece waits until the command is surely inside a read */
};

/* A hang is so many seconds with no byte moved and no work done, or so much work with no byte. */
struct hang_limit {
	double idle, work;
};

struct limits {
	struct hang_limit at_first, later;	/* until the first byte is out, and from then on */
	double daemon;	/* how long one may keep the output open, once the command has ended */
};

struct pump {
	int fd;			/* our end, or -1 if the command has a file in its place */
	pthread_t thread;
	atomic_ullong moved;
	atomic_bool done;
};

/* While the threads run, only what is atomic may be looked at. */
struct transfer {
	struct checker checker;
	struct pace pace;
	struct pump input, output;
	atomic_ullong length;	/* of the stream, or UNKNOWN until that is settled */
	size_t chunk;		/* the most that the relay may find in its input, or 0 */
	bool blind;		/* we did not start the relay, so /proc does not show it */
	bool is_reply;		/* the relay has carried a stream already */

	/* The link sets these. Each function may be NULL. */
	int (*end_input)(int fd);
	int (*find_output)(struct transfer *transfer);	/* waits until there is one */
	void (*unstick)(struct transfer *transfer);	/* is the last resort in a stall */
	void *link;
	bool awaits_end;	/* the output must end after its last byte */
	bool awaits_exit;	/* and so must the command */

	double start, first_output, round_trip;
	double last_input, reading;	/* for how long the relay has taken input */
	double spin;		/* the share of a CPU that the relay used while it had to wait */
	bool watched;
	bool fed_copies;	/* not all of the input was the device's own pages */
	double last_output;	/* is set before @output.moved */
	atomic_bool has_output;	/* @first_output is set */
	atomic_bool damaged;	/* a wrong byte has come */
	atomic_bool overrun;	/* the command prints far more than it was fed */
	atomic_bool reset;	/* the peer reset the connection */
	atomic_bool stopping;
	enum ending ending;
};

/* transfer.c */
struct transfer *open_transfer(struct content content, uint64_t length, struct pace pace,
			       bool with_device);
/* Ends the stream at the next end of its pattern or sector. */
void cut_short(struct transfer *transfer);
void start_transfer(struct transfer *transfer);
void stop_transfer(struct transfer *transfer);
/* Frees @transfer, but leaves its two descriptors alone. */
struct result close_transfer(struct transfer *transfer);

/* watch.c: runs them at once, until they are over or hang. @command may have a pid of 0. */
void run_transfers(struct transfer *const transfers[], int count, const struct limits *limits,
		   struct command *command);

#endif
