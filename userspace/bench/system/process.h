/* SPDX-License-Identifier: GPL-2.0-only */
/* Starting, stopping and waiting for child processes, and the descriptors that they get. */
#ifndef BENCH_PROCESS_H
#define BENCH_PROCESS_H

#include "bench/row.h"

void make_pipe(int ends[2]);
/* Returns /dev/null, open for writing. */
int open_null(void);
void set_variable(const char *name, const char *value);
pid_t fork_child(void);
noreturn void exec_program(const char *path, const char *const argv[], int input, int output,
			   int errors);
pid_t spawn(const char *path, const char *const argv[], int input, int output, int errors);
void stop_child(pid_t pid);
double reap(pid_t pid, int *status);
void block_sigchld(void);
bool await_child_exit(double seconds);
bool succeeds_in_a_child(bool (*function)(const struct row *row), const struct row *row);
void read_version(const char *path, const char *option, char version[VERSION_SIZE]);

#endif
