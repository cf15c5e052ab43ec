/* SPDX-License-Identifier: GPL-2.0-only */
/* Wrappers for the engine's system calls, which record the calls and inject faults into them. */
#ifndef INJECTOR_H
#define INJECTOR_H

#include "support.h"

#define MAX_TRACED	4096

/* Calls that write to the output are counted apart, since their number depends on the reader. */
struct call {
	const char *name;
	bool writes_output;
	unsigned int number;	/* among the calls that match in both of the above, from 1 */
};

struct traced_call {
	struct call call;
	size_t moved;		/* 0 unless it returned a count of bytes */
};

enum effect {
	NO_EFFECT,
	FAILS,
	MOVES_LESS,
	MOVES_HALF,
};

struct fault {
	struct call call;
	enum effect effect;
	int error;		/* for FAILS */
	size_t limit;		/* for MOVES_LESS */
	bool persists;		/* every later call of the same kind goes wrong too */
};

struct injection {
	int output;
	struct fault fault;
	uint64_t from;		/* calls are ignored until this many bytes have been written */
	/* The engine's clock is simulated. This gives its reading after so many bytes of output. */
	double (*seconds_at)(uint64_t position);

	/* These are the results. */
	uint64_t position;
	bool has_fired;
	uint64_t fired_at;
	size_t traced;
	/* Of the calls that a loop repeats, only the first three and each power of two are here. */
	struct traced_call trace[MAX_TRACED];
};

/* Call this once in a process. The process aborts if the engine spins, or closes a file twice. */
void start_injection(struct injection *injection);

#endif
