/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The types that all of yesbench shares.
 *
 * A producer is something that writes a stream, such as our yes or a peer's. A row of the results
 * is one kind of output or reader. A cell is one producer on one row, and holds its samples. A run
 * is one pipeline from a producer to a reader, and a sample is one run of each of the row's
 * pipelines. Most rows have one pipeline.
 */
#ifndef ROW_H
#define ROW_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include "lib/cli.h"
#include "lib/clock.h"
#include "lib/line.h"
#include "options.h"

#define KIB		(1 << 10)
#define MIB		(1 << 20)
#define GIB		(1 << 30)
#define MAX_PIPELINES	16
#define READ_SIZE	(128 * KIB)
/* The JSON's version is raised only if a key goes or changes its meaning. */
#define FORMAT_VERSION	1
/* The timeout for a program to start, or to give its next byte. */
#define START_SECONDS	20
/* The producer limit-file is one small file, which the reader opens this many times. */
#define FILE_NAMES	16384
#define VERSION_SIZE	80
/* Some hosts default to BBR, which paces the loopback to a quarter of its speed. */
#define CONGESTION	"cubic"
#define PV_FLAGS	"-ntbi0.1"

enum role {
	SUBJECT,	/* it is under test, and --precision applies to its ratio */
	PEER,		/* ratios are to the fastest of these */
	LIMIT,		/* it shows what the reader could do if its input cost nothing */
	EXTRA,		/* it is shown, and takes no part in any ratio */
};

struct row;
struct run;

struct producer {
	const char *name;
	enum role role;
	const char *group;		/* rows choose by group or by name; see plan/rows.c */
	/*
	 * Starts a process that writes to ends[1], or opens a source that needs no process. Returns
	 * the descriptor that the reader reads, or -1 if the reader only copies memory.
	 */
	int (*start)(struct run *run, const int ends[2]);
	const char *path;
	void (*builtin)(const struct row *row);
	const char *program;		/* the default @path: one of our programs, or one on PATH */
	const char *version_option;	/* if it is not --version */
	bool needs_device, hides_device;
	const char *install_hint;	/* how to get it */

	const char *missing;		/* why it cannot run here, or NULL */
	bool excluded;			/* by --only */
	char version[VERSION_SIZE];
};

/* One run of one pipeline, in a process of its own. */
struct run {
	const struct row *row;
	const struct producer *producer;
	struct line line;
	bool checking;			/* the bytes are verified, whatever the row's reader */
	bool timing;			/* the warm-up is over */
	atomic_int *starting;		/* pipelines that have yet to give a byte */
	pid_t pid;			/* of the producer, or 0 if it has no process */
	int file_names;			/* how many arguments of the reader name its input */
	double amount;			/* in the row's unit */
	double start, end, cpu_seconds;
};

/* What a producer does on a row that times a whole job. These are functions in jobs.sh. */
struct job {
	const char *producer, *script, *setup;
};

struct cell {
	const struct producer *producer;
	bool failed;
	int count;
	double rates[MAX_REPEATS];	/* units a second */
	double cpu_ms[MAX_REPEATS];	/* the producer's CPU, in milliseconds a unit */
};

/* The rows of a family are summarised as one geometric mean. */
enum family { NO_FAMILY, COPYING, SPLICING };

struct row {
	const char *name;
	void (*sample)(struct run *run);	/* makes one run, and fills in its figures */
	int cpus;			/* 0 leaves the choice to the scheduler */
	const char *producers;		/* their groups and names, with spaces between */
	enum family family;
	const char *unit;
	const char *remark;
	const char *const *words;	/* the reader or relay, by its name as a peer or on PATH */
	const struct job *jobs;
	const char *needs;		/* a program that the jobs run */
	bool by_cpu_time;		/* a job's time is that of its own process alone */
	bool new_pv;			/* the one that --pv names */
	const char *pv_option;		/* besides PV_FLAGS */
	double amount;			/* that a script gets through */
	bool huge_pages;
	size_t line_size;		/* 0 for the default line */
	size_t pipe_size;		/* 0 for the kernel's default */
	bool fixed_pipe;		/* the producer cannot enlarge any pipe */
	bool packet_pipe;		/* the pipe has O_DIRECT */
	bool append;			/* the file has O_APPEND */
	int send_buffer;		/* the producer's SO_SNDBUF, or 0 for the default */
	int receive_buffer;		/* the reader's SO_RCVBUF, or 0 for the default */
	size_t head_bytes;		/* what head takes, or 0 for one line */
	size_t chunk;			/* bytes in a write, or in a pipe buffer */
	size_t pipelines;
	size_t sweep_value;		/* the value that this row has in its sweep */

	const char *skipped;		/* why it cannot be measured here */
	int cell_count;
	struct cell *cells;		/* the list ends with a cell that has no producer */
};

extern struct settings settings;

#endif
