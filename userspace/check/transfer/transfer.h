/* SPDX-License-Identifier: GPL-2.0-only */
/* A transfer is one stream through a relay: one thread feeds it, and another checks the output. */
#ifndef CHECK_TRANSFER_H
#define CHECK_TRANSFER_H

#include <pthread.h>
#include <stdatomic.h>

#include "check/verify/checker.h"
#include "descendants.h"

struct transfer;

/* How the stream is fed to the relay, and drained from it. pace.h declares the functions. */
struct pace {
	/* Runs before a command on pipes starts. It may be NULL. */
	void (*preload)(struct transfer *transfer);
	/* Writes the whole stream. Returns 0, or an errno value. */
	int (*feed)(struct transfer *transfer);
	/* Reads and checks some of the output. Returns as read() does. */
	ssize_t (*drain)(struct transfer *transfer);
	size_t piece;		/* the most that is fed at once, or 0 for no limit */
	double seconds;		/* after which the stream is cut short, or 0 for no limit */
	bool watches;		/* the command's use of the CPU is measured */
	bool stops;		/* the command gets SIGSTOP and SIGCONT whenever it blocks */
	bool awaits_read;	/* each piece waits until the command is surely inside a read */
};

/* How many seconds may pass with no byte moved, before the relay counts as hung. */
struct hang_limit {
	double idle;		/* of real time in which it does no work */
	double work;		/* of its CPU time */
};

struct limits {
	struct hang_limit at_first, later;	/* before the first byte of output, and after it */
	double daemon;	/* how long a daemon may keep the output open, after the command's exit */
};

/* The thread that serves one end of the relay. */
struct worker {
	int fd;			/* our end, or -1 if we have none, as when the command has a file */
	pthread_t thread;
	atomic_ullong moved;	/* in bytes */
	atomic_bool done;
};

/* While the two workers run, another thread may read only the atomic members. */
struct transfer {
	struct checker checker;
	struct pace pace;
	struct worker input, output;	/* of the relay: we write the first, and read the second */
	atomic_ullong length;	/* of the stream, or UNKNOWN until cut_short() decides it */
	size_t chunk;		/* the most that the relay may find in its input, or 0 */
	bool external_relay;	/* we did not start the relay, so we cannot watch it in /proc */
	bool is_reply;		/* the relay has carried a stream already, so it has started up */

	/* The link sets these. Each function may be NULL. */
	void (*end_input)(int fd);			/* is called after the last byte */
	int (*find_output)(struct transfer *transfer);	/* waits until there is an output */
	void (*force_flush)(struct transfer *transfer);	/* is the last resort in a stall */
	void *link;		/* the link's own data, for those functions */
	bool awaits_end;	/* the output must reach end of file after its last byte */
	bool awaits_exit;	/* the command must exit too */

	/* Times are in seconds, from now(). */
	double start, first_output, last_input;
	double last_output;	/* is set before @output.moved */
	double reading;		/* for how long the relay has been taking input */
	double round_trip;
	double spin;		/* the share of a CPU that the relay used while it had to wait */
	bool watched;		/* watch_and_read() has looked for spinning */
	bool fed_copies;	/* not all of the input was the device's own pages */
	atomic_bool has_output;	/* @first_output is set */
	atomic_bool damaged;	/* a wrong byte has arrived */
	atomic_bool overrun;	/* the command has written far more than it was fed */
	atomic_bool reset;	/* the peer reset the connection */
	atomic_bool stopping;	/* the workers must return */
	enum ending ending;
};

/* transfer.c */
struct transfer *open_transfer(struct content content, uint64_t length, struct pace pace,
			       bool with_device);
/* Shortens the stream, so that it ends with the current copy of its pattern, or sector. */
void cut_short(struct transfer *transfer);
void start_transfer(struct transfer *transfer);
void stop_transfer(struct transfer *transfer);
/* Returns the result, and frees @transfer. It does not close the workers' descriptors. */
struct result close_transfer(struct transfer *transfer);

/*
 * watchdog.c: runs the transfers concurrently, until each has finished or hung. @command has a pid
 * of 0 if we did not start the relay.
 */
void run_transfers(struct transfer *const transfers[], int count, const struct limits *limits,
		   struct command *command);

#endif
