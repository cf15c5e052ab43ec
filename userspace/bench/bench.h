/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A row of the benchmark is one kind of output. A cell is one producer on one
 * row, and holds the samples taken of it. A sample is one run of each pipeline.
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
#include "estimate.h"
#include "options.h"

#define KIB		(1 << 10)
#define MIB		(1 << 20)
#define GIB		(1 << 30)
#define MAX_PIPELINES	16
#define READ_SIZE	(128 * KIB)
/* The JSON's version is raised only if a key goes or changes its meaning. */
#define FORMAT_VERSION	1
#define START_SECONDS	20
#define FILE_NAMES	16384
#define VERSION_SIZE	80
#define CONGESTION	"cubic"
#define PV_FLAGS	"-ntbi0.1"

enum role {
	SUBJECT,	/* --precision makes its ratio certain */
	PEER,		/* ratios are to the fastest of these */
	LIMIT,		/* it shows what the reader could do if its input cost nothing */
	EXTRA,		/* it is only shown */
};

struct row;
struct run;

struct producer {
	const char *name;
	enum role role;
	const char *group;		/* a row takes producers by this, or by their names */
	/* Starts to write to ends[1], or does without a process. Returns what the reader reads. */
	int (*start)(struct run *run, const int ends[2]);
	const char *path;
	void (*builtin)(const struct row *row);
	const char *program; /* ours of this name, or one on PATH, is the default @path */
	const char *version_option;	/* if it is not --version */
	bool needs_device, hides_device;
	const char *advice;		/* how to get it */

	const char *missing;		/* why it cannot run, or NULL */
	bool left_out;			/* by --only */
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
	int file_names;			/* how often the reader must be given its input by name */
	double amount;			/* in the row's unit */
	double start, end, cpu_seconds;
};

struct progress {
	double amount, seconds;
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
	double costs[MAX_REPEATS];	/* the producer's CPU, in milliseconds a unit */
};

/* The rows of a family are summed up as one mean. */
enum family { NO_FAMILY, COPYING, SPLICING };

struct row {
	const char *name;
	void (*probe)(struct run *run);	/* takes one sample */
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
	size_t chunk;			/* bytes in a write, or in a pipe buffer */
	size_t pipelines;
	size_t swept;			/* the value that this row has in its sweep */

	const char *skipped;		/* why it cannot be measured here */
	int cell_count;
	struct cell *cells;		/* and then one with no producer */
};

/* The rows of one family on one number of CPUs, as one. */
struct summary {
	int rows;
	double ratio, uncertainty;	/* the geometric mean */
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
	bool has_device;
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
/* Returns the path of a row's reader or relay, or NULL if it is a peer that is missing. */
const char *find_program(const struct row *row);
void keep_producers(const char *names);
bool takes_part(const struct producer *producer, const struct row *row);

/* starts.c */
int start_yes(struct run *run, const int ends[2]);
int start_cat(struct run *run, const int ends[2]);
int start_yesfeed(struct run *run, const int ends[2]);
int start_builtin(struct run *run, const int ends[2]);
int open_source(struct run *run, const int ends[2]);
int open_small_file(struct run *run, const int ends[2]);
int open_nothing(struct run *run, const int ends[2]);
/* Starts the run's producer on a new pipe, and returns what the reader reads. */
int start_on_pipe(struct run *run);

/* builtins.c */
extern const struct producer builtins[];

/* cpus.c */
struct meter meter_of(pid_t pid);
double read_meter(const struct meter *meter);
int count_cpus(void);
void pin(int first, int count);

/* memory.c */
void *allocate(size_t size);
/* Each process gets another address, though all are forked from one. */
void *allocate_elsewhere(size_t size);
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

/* window.c */
/*
 * Warms the pipeline up, and times it. @advance lets it run for @seconds, and then until it has
 * done something.
 */
void time_window(struct run *run, struct progress (*advance)(void *context, double seconds),
		 void *context);

/* readers.c */
void probe_discarding(struct run *run);
void probe_copying(struct run *run);
void probe_verifying(struct run *run);
void probe_sink(struct run *run);
void probe_socket(struct run *run);
void probe_tcp(struct run *run);
void probe_relay(struct run *run);
void probe_filter(struct run *run);
bool has_loopback(void);
void verify_file(struct run *run, int file, uint64_t size);

/* outputs.c */
void probe_head(struct run *run);
void probe_file(struct run *run);
bool has_huge_pages(void);

/* programs.c */
void probe_program(struct run *run);
void probe_pv(struct run *run);
void probe_wc(struct run *run);
bool can_count_reads(const struct row *row);

/* neighbours.c */
bool can_send_the_device(void);
void probe_beside_clients(struct run *run);
void probe_beside_bytes(struct run *run);
void probe_beside_paused(struct run *run);

/* jobs.c */
extern const char shell_jobs[], expect_jobs[];
extern const struct job question_jobs[], npm_jobs[], pinentry_jobs[], flood_jobs[], relay_jobs[],
	tap_jobs[], write_jobs[], verify_jobs[];
void probe_job(struct run *run);
void probe_exact(struct run *run);
void time_yescheck(struct run *run);

/* rows.c */
struct row *choose_rows(const char *patterns);

/* measure.c */
bool measure_row(struct row *row);

/* statistics.c */
/* These two have a median of NAN on a row that has no peer, or no limit. */
struct estimate ratio_to_peers(const struct row *row, const struct cell *cell);
struct estimate share_of_limit(const struct row *row, const struct cell *cell);
bool needs_more_rounds(const struct row *row, const struct cell *cell);
/* Returns a sign that the row's figures are noise, or NULL. */
const char *find_noise(const struct row *row);
struct summary summarise(const struct row *rows, enum family family, int cpus, const char *name);

/* machine.c */
void inspect_machine(void);

/* table.c */
void print_machine(void);
void print_producers(const struct row *rows);
void print_row(const struct row *row);
void print_summaries(const struct row *rows);

/* compare.c */
void compare_results(const char *old_path, const char *new_path);

/* results.c */
void write_json(FILE *file, const struct row *rows);

#endif
