/* SPDX-License-Identifier: GPL-2.0-only */
/* Starting the programs, and watching them. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include "support.h"

#define CLOSED	(-1)

/* For strace: the calls that can put bytes in an output, so that a test need not know which. */
#define OTHER_OUTPUT_CALLS	"writev,/^pwrite,/splice$,/^sendfile,copy_file_range"
#define OUTPUT_CALLS		"write," OTHER_OUTPUT_CALLS

struct program {
	pid_t pid;
	int errors;		/* a file with its stderr */
};

struct outcome {
	int status;
	char output[4 * KIB];
	char errors[4 * KIB];
};

/* @setup, if not NULL, runs in the child, just before the exec. */
struct program start(const char *path, char *const argv[], int output, void (*setup)(void));
/* Our yes, with @line as its one argument. */
struct program start_yes(struct pattern line, int output, void (*setup)(void));
struct outcome finish(struct program program);
/* Run it until it ends, or has filled the outcome's output and lost its reader. */
struct outcome run(const char *path, char *const argv[], void (*setup)(void));

/* A line of @size bytes that can be an argument. */
struct pattern line_of(size_t size);
/* The number after @key in /proc/PID/@file. */
long long process_number(pid_t pid, const char *file, const char *key);
/* Whether it comes to sleep and stays asleep, as a process that spins never does. */
bool settles(pid_t pid);
/* Throw away @count bytes of a pipe without reading them. */
void discard(int fd, uint64_t count);
void make_tcp_pair(int ends[2]);
/* With the smallest buffers, so that even small writes fall short. */
void make_narrow_tcp_pair(int ends[2]);

#endif
