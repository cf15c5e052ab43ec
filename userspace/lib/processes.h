/* SPDX-License-Identifier: GPL-2.0-only */
/* The descendants of a process, from /proc. */
#ifndef PROCESSES_H
#define PROCESSES_H

#include <stdbool.h>
#include <sys/types.h>

struct thread {
	pid_t process, id;
	char state;		/* as in proc(5), or 0 if /proc hides it */
	char name[16];
	pid_t group, foreground;
	dev_t terminal;		/* its controlling terminal, or 0 */
	int threads;
	bool has_children;
};

/* Opens a file of /proc/@id, or returns -1. Running out of descriptors or memory is fatal. */
int open_proc(pid_t id, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Reads the start of one, as text. Returns false, with errno set, if it cannot. */
bool read_proc(pid_t id, const char *name, char *text, size_t size);
bool is_asleep(pid_t process);
/* Returns false if the kernel does not list children. */
bool visit_descendants(pid_t ancestor, void (*visit)(const struct thread *, void *), void *data);
/* Returns whether there were any. With a @terminal, a daemon that has not got it open is spared. */
bool signal_descendants(pid_t ancestor, int number, const char *terminal);
/* Returns the CPU time of a whole process, in seconds. */
double read_cpu_time(pid_t process);

#endif
