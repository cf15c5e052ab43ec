/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The state of one round. In a round, a known stream goes from the device to its sink, through a
 * chain of one or more paths:
 *
 *   endpoints[0] --steps[0]--> endpoints[1] --steps[1]--> ... --> endpoints[step_count]
 *   (the device)                                                  (the sink)
 */
#ifndef CHAIN_H
#define CHAIN_H

#include <stdatomic.h>
#include <stdint.h>
#include <stdnoreturn.h>
#include <sys/types.h>

#include "paths.h"

#define MAX_CHAIN_PATHS	5
/* The two extra steps leave the device, and enter the sink. */
#define MAX_STEPS	(MAX_CHAIN_PATHS * MAX_PATH_STEPS + 2)
#define LOG_SIZE	4096
#define STREAM_SIZE	(1 << 20)
/* This is a size at which calls often end. Pages may be larger, so use getpagesize() for those. */
#define PAGE		4096
/* Any socket accepts this many bytes without a reader. */
#define CHUNK		(16 << 10)
/* The timeout is long, since a correct TCP may wait for several probes of a zero window. */
#define STUCK_SECONDS	10

enum end { READ_END, WRITE_END };

struct endpoint {
	enum endpoint_kind kind;
	int ends[2];		/* indexed by enum end; -1 if it has no such descriptor */
	char *bytes;		/* the buffer of MEMORY, or the stream for DEVICE; otherwise NULL */
};

/* The arguments and the result of one system call. */
struct call_record {
	enum call call;
	off_t position;		/* in the stream */
	bool by_offset;		/* the call gets an offset, and must not use the file's position */
	size_t size;
	unsigned int flags;
	enum { NOT_MADE, RUNNING, RETURNED } state;
	ssize_t result;		/* a count of bytes, or a negative errno */
};

/* A system call that is made repeatedly, to move the stream from one endpoint to the next. */
struct transfer_step {
	enum call call;
	struct endpoint *from, *to;
	atomic_llong moved;			/* bytes so far */
	unsigned short seed[3];			/* the state of nrand48() */
	unsigned int flags;			/* for splice() and its relatives */
	struct io_uring *ring;			/* NULL unless the call goes through io_uring */
	struct call_record last;
	struct call_record log[LOG_SIZE];	/* a ring buffer of the calls that moved bytes */
	size_t logged;
};

/* MISSING means that the kernel lacks a feature that the chain needs. */
enum outcome { INTACT, MISSING, FAILED };

struct round_result {
	enum outcome outcome;
	char why[2048];
	double by_reference;	/* the fraction of the bytes that were not copied */
	bool kernel_tainted;	/* after an oops or a warning, no later result can be trusted */
};

/* How often the first step writes the stream from memory, instead of making its own call. */
enum write_frequency { WRITES_NEVER, WRITES_SOMETIMES, WRITES_ALWAYS, WRITE_FREQUENCIES };

/* This is in shared memory, so that it outlives a crash of the round's process. */
struct chain {
	const struct path *paths[MAX_CHAIN_PATHS];
	bool random_buffers;	/* pipes and sockets get random sizes instead of the defaults */
	bool real_time;		/* the clock does not count instructions, so delays prove nothing */
	unsigned short seed[3];	/* the state of nrand48() */
	int step_count;
	struct transfer_step steps[MAX_STEPS];
	struct endpoint endpoints[MAX_STEPS + 1];
	atomic_llong offered;	/* how much of the stream the first step may take so far */
	enum write_frequency writes;
	atomic_flag ended;	/* a thread has begun to write the result */
	struct round_result result;
};

/* The chain of the current round, or of the last one. */
extern struct chain *chain;
/* The first STREAM_SIZE bytes that the device serves. */
extern const char *stream;

static inline bool is_pipe(const struct endpoint *endpoint)
{
	return endpoint->kind == PIPE || endpoint->kind == FIFO;
}

static inline bool is_tcp(const struct endpoint *endpoint)
{
	return endpoint->kind == LOOPBACK || endpoint->kind == VETH || endpoint->kind == KTLS;
}

static inline bool is_socket(const struct endpoint *endpoint)
{
	return endpoint->kind == UNIX || is_tcp(endpoint);
}

/* Only pipes and sockets make a caller sleep, and wake it again. */
static inline bool is_pollable(const struct endpoint *endpoint)
{
	return is_pipe(endpoint) || is_socket(endpoint);
}

/* A file is anything that has a position. */
static inline bool is_file(const struct endpoint *endpoint)
{
	return endpoint->kind == TMPFS || endpoint->kind == EXT4 || endpoint->kind == DEVICE;
}

static inline int device_fd(void)
{
	return chain->endpoints[0].ends[READ_END];
}

static inline int input_of(const struct transfer_step *step)
{
	return step->from->ends[READ_END];
}

static inline int output_of(const struct transfer_step *step)
{
	return step->to->ends[WRITE_END];
}

static inline struct transfer_step *first_step(void)
{
	return &chain->steps[0];
}

static inline struct transfer_step *last_step(void)
{
	return &chain->steps[chain->step_count - 1];
}

/* Returns how many bytes wait in the input of @step. */
static inline off_t count_waiting(const struct transfer_step *step)
{
	off_t arrived = step == first_step() ? chain->offered : (step - 1)->moved;

	return arrived - step->moved;
}

#endif
