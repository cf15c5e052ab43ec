/* SPDX-License-Identifier: GPL-2.0-only */
/* One round: a stream goes from the device to the sink, through a chain of paths. */
#ifndef CHAIN_H
#define CHAIN_H

#include <stdatomic.h>
#include <stdint.h>
#include <stdnoreturn.h>
#include <sys/types.h>

#include "paths.h"

#define MAX_HOPS	5
#define MAX_LEGS	(MAX_HOPS * MAX_MOVES + 2)
#define LOG_SIZE	4096
#define LENGTH		(1 << 20)
#define PAGE		4096
/* Any socket takes this much without a reader. */
#define STEP		(16 << 10)
/* A sound TCP may wait for several probes of a closed window. */
#define STUCK_SECONDS	10
#define NO_OFFSET	(-1)

struct place {
	enum kind kind;
	int ends[2];		/* to read, and to write */
	char *bytes;
};

struct record {
	enum call call;
	off_t position;		/* in the stream */
	bool by_offset;		/* a file is told the position, and does not use its own */
	size_t size;
	unsigned int flags;
	enum { NOT_MADE, RUNNING, RETURNED } state;
	ssize_t result;		/* or an error, negated */
};

/* One of a path's calls, as it is made again and again. */
struct leg {
	enum call call;
	struct place *from, *to;
	atomic_llong moved;
	unsigned short seed[3];
	unsigned int flags;
	struct io_uring *ring;
	struct record last, log[LOG_SIZE];	/* of the calls that moved bytes */
	size_t logged;
};

enum outcome { INTACT, MISSING, FAILED };

struct finding {
	enum outcome outcome;
	char why[2048];
	double share;		/* that came by reference */
	bool damaged;		/* nothing more that this kernel does can be trusted */
};

/* This is shared with the round's process, so that it outlives a crash. */
struct chain {
	const struct path *hops[MAX_HOPS];
	bool plain;		/* the pipes and sockets are as they come, and the sizes are even */
	bool real_time;		/* the clock does not count instructions, so delays mean little */
	unsigned short seed[3];
	int count;
	struct leg legs[MAX_LEGS];
	struct place places[MAX_LEGS + 1];
	atomic_llong offered;	/* by the device, so far */
	unsigned int written;	/* in how many of two calls the first leg writes */
	atomic_flag ended;
	struct finding finding;
};

extern struct chain *chain;
/* What the device serves. */
extern const char *stream;

static inline bool is_pipe(const struct place *place)
{
	return place->kind <= FIFO;
}

static inline bool is_socket(const struct place *place)
{
	return place->kind >= UNIX && place->kind <= KTLS;
}

static inline bool is_file(const struct place *place)
{
	return place->kind >= TMPFS && place->kind <= DEVICE;
}

static inline struct leg *last_leg(void)
{
	return &chain->legs[chain->count - 1];
}

/* How many bytes wait for it. */
static inline off_t count_waiting(const struct leg *leg)
{
	return (leg == chain->legs ? chain->offered : leg[-1].moved) - leg->moved;
}

#endif
