/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A row of the benchmark is one kind of output. A cell is one producer on one
 * row, and holds the samples taken of it. A sample is one trial per pipeline.
 */
#ifndef BENCH_H
#define BENCH_H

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
#define START_SECONDS	20
#define VERSION_SIZE	80
#define PV_FLAGS	"-ntbi0.1"

/* A row names the kinds of producer that it takes. */
enum kind {
	OURS		= 1 << 0,	/* our yes, with the device */
	OURS_ALONE	= 1 << 1,	/* and without */
	RIVAL		= 1 << 2,	/* the fastest peers */
	PEER		= 1 << 3,
	CAT		= 1 << 4,	/* cat /dev/yes */
	CLASSIC		= 1 << 5,
	SIZED_WRITE	= 1 << 6,
	SIZED_DEVICE	= 1 << 7,
	SOURCE		= 1 << 8,	/* read directly, with no process behind it */
	REFERENCE	= 1 << 9,	/* beside another kind: what the rest are compared with */
	STAND_IN	= 1 << 10,	/* a rival's technique, for a machine that has none */
	ANSWERER	= 1 << 11,
	RELAY		= 1 << 12,
	NAMED		= 1 << 13,	/* beside PEER: the user added it, so it is on every row */
	FILE_LIMIT	= 1 << 14,	/* input that costs nothing to produce */
	ZERO_LIMIT	= 1 << 15,
	COPY_LIMIT	= 1 << 16,	/* a bare copy of as many bytes */
	FEED		= 1 << 17,	/* yesfeed's stream */
	CHECK		= 1 << 18,	/* yescheck, at both ends of a relay */
	PLAIN_ENDS	= 1 << 19,	/* our yes and a discarding reader there */
};

#define LIMITS	(FILE_LIMIT | ZERO_LIMIT | COPY_LIMIT)
#define PEERS	(RIVAL | PEER)
/* Those whose ratios --precision makes certain. */
#define SUBJECTS (OURS | OURS_ALONE | CAT | SOURCE | ANSWERER | RELAY | NAMED | FEED | CHECK)

struct row;

struct producer {
	const char *name;
	enum kind kind;
	const char *path;
	void (*builtin)(const struct row *row);
	const char *script;		/* for bash; it needs @path, or else ours of that name */
	bool needs_device;
	const char *advice;		/* how to get it */
	const char *missing;		/* why it cannot run, or NULL */
	char version[VERSION_SIZE];
};

/* One run of one pipeline, in a process of its own. */
struct trial {
	const struct row *row;
	const struct producer *producer;
	struct line line;
	bool checking;			/* verify the bytes, whatever the row's reader */
	atomic_int *starting;		/* pipelines that have yet to give a byte */
	double amount;			/* in the row's unit */
	double start, end, cpu_seconds;
};

struct cell {
	const struct producer *producer;
	bool failed;
	int count;
	double rates[MAX_REPEATS];	/* units a second */
	double costs[MAX_REPEATS];	/* the producer's CPU, in milliseconds a unit */
};

struct row {
	const char *name;
	void (*output)(struct trial *trial);
	int cpus;			/* 0 leaves the choice to the scheduler */
	enum kind kinds;
	const char *unit;
	const char *remark;
	const char *const *reader;	/* the words of one of the system's programs */
	const char *const *relay;	/* likewise; or a producer's name, for its program */
	bool new_pv;			/* the one that --pv names */
	const char *pv_option;		/* besides PV_FLAGS */
	double amount;			/* that a script gets through */
	bool huge_pages;
	size_t line_size;		/* 0 for the default line */
	size_t pipe_size;		/* 0 for the kernel's default */
	size_t chunk;			/* bytes in a write, or in a pipe buffer */
	size_t pipelines;
	size_t swept;			/* the value that this row has in its sweep */

	const char *skipped;		/* why it cannot be measured here */
	int cell_count;
	struct cell *cells;		/* and then one with no producer */
};

struct estimate {
	double median, low, high;
	double uncertainty;		/* of the median, as a fraction of it */
};

/* The rows of real readers on one number of CPUs, as one. */
struct summary {
	int rows;
	double ratio;			/* the geometric mean */
	double worst;
	const char *worst_row;
};

/* The CPU clocks of a producer's processes: a wrapper script has several. */
struct meter {
	int count;
	clockid_t clocks[16];
};

struct machine {
	char kernel[140], cpu[80], governor[32], mitigations[4096], pv[VERSION_SIZE];
	char new_pv[VERSION_SIZE];
	const char *platform;
	int cpus;
	double busy;			/* CPUs' worth of other work at the start */
};

extern struct settings settings;
extern struct machine machine;

/* producers.c */
extern struct producer producers[];
void add_peer(char *name_and_path);
char *find_ours(const char *name);
const char *find_our_yes(void);
void find_producers(void);
const char *find_relay(const struct row *row);
void keep_producers(const char *names);
pid_t start_producer(const struct trial *trial, int output);

/* builtins.c */
extern const struct producer builtins[];

/* cpus.c */
struct meter meter_of(pid_t pid);
double read_meter(const struct meter *meter);
int count_cpus(void);
void pin(int first, int count);

/* memory.c */
void *allocate(size_t size);
char *block_of_lines(struct line line, size_t size);

/* mounts.c */
bool isolate_mounts(void);
bool hide_device(void);

/* process.c */
void make_pipe(int ends[2]);
pid_t fork_child(void);
pid_t spawn(const char *path, const char *const argv[], int input, int output, int errors);
void stop_child(pid_t pid);
double reap(pid_t pid, int *status);
void watch_children(void);
bool doze(double seconds);
bool succeeds_in_a_child(bool (*attempt)(void));
void read_version(const char *path, const char *option, char version[VERSION_SIZE]);

/* readers.c */
void discarding_reader(struct trial *trial);
void copying_reader(struct trial *trial);
void verifying_reader(struct trial *trial);
void checking_reader(struct trial *trial);
void socket_reader(struct trial *trial);
void tcp_reader(struct trial *trial);
bool has_loopback(void);
void relay_reader(struct trial *trial);
void direct_reader(struct trial *trial);
void verify_file(struct trial *trial, int file, uint64_t size);

/* outputs.c */
void pv_output(struct trial *trial);
void head_output(struct trial *trial);
void file_output(struct trial *trial);
const char *find_obstacle(const struct row *row);

/* programs.c */
void program_output(struct trial *trial);
bool can_count_reads(const struct row *row);

/* scripts.c */
extern const struct producer scripts[];
void script_output(struct trial *trial);
void exact_output(struct trial *trial);
void checked_output(struct trial *trial);

/* rows.c */
struct row *choose_rows(const char *patterns);

/* measure.c */
bool measure_row(struct row *row);

/* statistics.c */
struct estimate estimate(const double *samples, int count);
bool is_uncertain(const struct row *row, const struct cell *cell);
double ratio_to_peers(const struct row *row, const struct cell *cell);
double share_of_limit(const struct row *row, const struct cell *cell);
struct summary summarise(const struct row *rows, int cpus, const char *name);

/* machine.c */
void inspect_machine(void);

/* table.c */
void print_machine(void);
void print_producers(const struct row *rows);
void print_row(const struct row *row);
void print_summaries(const struct row *rows);

/* json.c */
void write_json(FILE *file, const struct row *rows);

#endif
