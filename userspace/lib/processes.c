// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "clock.h"
#include "processes.h"

/* This reads fields 3, 5, 7, 8 and 20 of the stat file in proc(5). */
#define STAT_FIELDS	") %c %*d %d %*d %u %d %*u %*u %*u %*u %*u %*u %*u %*d %*d %*d %*d %d"

struct walk {
	void (*visit)(const struct thread *thread, void *data);
	void *data;
};

int open_proc(pid_t id, const char *format, ...)
{
	char path[64];
	int size = snprintf(path, sizeof(path), "/proc/%d/", id);
	va_list arguments;
	int fd;

	va_start(arguments, format);
	vsnprintf(path + size, sizeof(path) - size, format, arguments);
	va_end(arguments);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	/* Callers take any other error to mean that the process is gone or hidden. */
	if (fd < 0 && is_out_of_resources(errno))
		fail(errno, "cannot open %s", path);
	return fd;
}

bool read_proc(pid_t id, const char *name, char *text, size_t size)
{
	int fd = open_proc(id, "%s", name);
	ssize_t got = fd < 0 ? -1 : read(fd, text, size - 1);

	if (fd >= 0)
		close(fd);
	text[got < 0 ? 0 : got] = '\0';
	return got >= 0;
}

static struct thread read_thread(pid_t process, pid_t id)
{
	struct thread thread = { .process = process, .id = id };
	char name[32], text[512], *fields;
	unsigned int terminal = 0;

	snprintf(name, sizeof(name), "task/%d/stat", id);
	read_proc(process, name, text, sizeof(text));
	/* Its name comes first, and may hold anything. */
	fields = strrchr(text, ')');
	if (!fields || sscanf(fields, STAT_FIELDS, &thread.state, &thread.group, &terminal,
			      &thread.foreground, &thread.threads) != 5)
		/* A thread that has just exited may have woken its parent. */
		thread.state = kill(id, 0) && errno == ESRCH ? 'R' : 0;
	else
		sscanf(text, "%*d (%15[^)]", thread.name);
	thread.terminal = terminal;
	return thread;
}

bool is_asleep(pid_t process)
{
	return read_thread(process, process).state == 'S';
}

static void visit_process(const struct walk *walk, pid_t process);

/* Returns how many children there are, or -1. */
static int visit_children(const struct walk *walk, pid_t process, pid_t id)
{
	FILE *list = fdopen(open_proc(process, "task/%d/children", id), "r");
	int count = 0;

	if (!list)
		return -1;
	for (pid_t child; fscanf(list, "%d", &child) == 1; count++)
		visit_process(walk, child);
	fclose(list);
	return count;
}

static void visit_thread(const struct walk *walk, struct thread thread)
{
	thread.has_children = visit_children(walk, thread.process, thread.id) > 0;
	walk->visit(&thread, walk->data);
}

static void visit_process(const struct walk *walk, pid_t process)
{
	struct thread first = read_thread(process, process);
	DIR *threads = first.threads > 1 ? fdopendir(open_proc(process, "task")) : NULL;
	struct dirent *entry;

	visit_thread(walk, first);
	if (!threads)
		return;
	while ((entry = readdir(threads)))
		if (atoi(entry->d_name) && atoi(entry->d_name) != process)
			visit_thread(walk, read_thread(process, atoi(entry->d_name)));
	closedir(threads);
}

bool visit_descendants(pid_t ancestor, void (*visit)(const struct thread *, void *), void *data)
{
	return visit_children(&(struct walk){ visit, data }, ancestor, ancestor) >= 0;
}

static bool has_open(pid_t process, const char *path)
{
	DIR *files = fdopendir(open_proc(process, "fd"));
	struct dirent *entry;
	bool found = false;

	if (!files)
		return false;
	while (!found && (entry = readdir(files))) {
		char target[64] = "";

		found = readlinkat(dirfd(files), entry->d_name, target, sizeof(target) - 1) > 0 &&
			!strcmp(target, path);
	}
	closedir(files);
	return found;
}

struct sending {
	int number;
	const char *terminal;
	bool sent;
};

static void send_signal(const struct thread *thread, void *data)
{
	struct sending *sending = data;

	if (thread->id == thread->process && thread->state != 'Z' &&
	    (thread->terminal || !sending->terminal || has_open(thread->id, sending->terminal)))
		sending->sent |= !kill(thread->process, sending->number);
}

bool signal_descendants(pid_t ancestor, int number, const char *terminal)
{
	struct sending sending = { .number = number, .terminal = terminal };

	visit_descendants(ancestor, send_signal, &sending);
	return sending.sent;
}

double read_cpu_time(pid_t process)
{
	clockid_t clock;

	return clock_getcpuclockid(process, &clock) ? 0 : read_clock(clock);
}
