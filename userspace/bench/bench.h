/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A row of the benchmark is one kind of output. A cell is one producer on one
 * row, and holds the samples taken of it.
 */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include "../cli.h"
#include "../line.h"

#define KIB		(1 << 10)
#define MIB		(1 << 20)
#define GIB		(1 << 30)
#define MAX_PRODUCERS	48
#define MAX_REPEATS	200

/* A row names the kinds of producer that it takes. */
enum kind {
	OURS		= 1 << 0,	/* our yes, with the device */
	OURS_ALONE	= 1 << 1,	/* and without */
	RIVAL		= 1 << 2,	/* the peers that a target needs */
	PEER		= 1 << 3,
};

struct row;

struct producer {
	const char *name;
	enum kind kind;
	const char *path;
	const char *argument;		/* in place of the row's line */
	const char *advice;		/* how to get it */
	const char *missing;		/* why it cannot run, or NULL */
	char version[80];
};

/* One run of one pipeline, in a process of its own. */
struct trial {
	const struct row *row;
	const struct producer *producer;
	struct line line;
	bool checking;			/* verify the bytes, whatever the row's reader */
	double bytes, seconds, cpu_seconds;
};

struct cell {
	const struct producer *producer;
	bool failed;
	int count;
	double rates[MAX_REPEATS];	/* GiB/s */
	double costs[MAX_REPEATS];	/* the producer's CPU, ms/GiB */
};

struct row {
	const char *name;
	void (*output)(struct trial *trial);
	int cpus;
	enum kind kinds;
	size_t line_size;		/* 0 for the default line */
	int cell_count;
	struct cell *cells;
};

struct estimate {
	double median, low, high;
	double uncertainty;		/* of the median, as a fraction of it */
};

struct settings {
	double window;			/* seconds that a sample lasts */
	int repeats;
};

extern struct settings settings;

/* producers.c */
extern struct producer producers[];
void add_peer(char *name_and_path);
void find_producers(void);
pid_t start_producer(const struct trial *trial, int output);

/* process.c */
double now(clockid_t clock);
int count_cpus(void);
void pin(int first, int count);
pid_t fork_child(void);
void stop_child(pid_t pid);
void hide_device(void);
void *allocate(size_t size);

/* readers.c */
void discarding_reader(struct trial *trial);
void copying_reader(struct trial *trial);
void verifying_reader(struct trial *trial);

/* rows.c */
extern struct row rows[];

/* measure.c */
bool measure_row(struct row *row);

/* statistics.c */
struct estimate estimate(const double *samples, int count);

/* table.c */
void print_producers(void);
void print_row(const struct row *row);

#endif
