// SPDX-License-Identifier: GPL-2.0-only
/* Scans the command's threads in /proc, to learn whether any is waiting for the terminal. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "calls.h"
#include "waiting.h"

struct scan {
	const struct survey *survey;
	bool inspecting;	/* look up the system call of each sleeping thread */
	struct activity ours;	/* on the terminal that we created */
	struct activity inner;	/* on a terminal that the command created, as script and apt do */
	bool has_inner;
	bool hidden;		/* /proc does not show whether some thread can run */
	int threads;
	pid_t last_thread;
};

static enum wait_state judge_thread(const struct thread *thread, struct call call, bool raw)
{
	if (call.kind == OTHER_CALL)
		return NOT_WAITING;
	if (call.kind == UNKNOWN_CALL || call.kind == REFUSED_CALL)
		return WAIT_UNKNOWN;
	/* A thread may read keys all the time, and leave the drawing to another. */
	if (call.kind == READ_CALL || (call.alone && !call.timed))
		return raw && thread->threads > 1 ? READING_UNCERTAIN : READING;
	if (call.alone)
		return TIMED_READ;
	return call.timed || thread->has_children ? POLLING_WITH_TIMEOUT : POLLING_FOREVER;
}

static void count_thread(const struct thread *thread, void *data)
{
	struct scan *scan = data;
	bool inner = thread->terminal && thread->terminal != scan->survey->terminal;
	struct activity *activity = inner ? &scan->inner : &scan->ours;
	struct call call = { .kind = REFUSED_CALL };
	enum wait_state wait;

	scan->threads++;
	scan->last_thread = thread->id;
	if (!thread->state)
		scan->hidden = true;
	else if (strchr("RDT", thread->state))
		scan->ours.running = true;
	if (inner && thread->state != 'Z')
		scan->has_inner = true;
	if (thread->id == thread->process)
		scan->ours.cpu += read_cpu_time(thread->process);
	/* Only a sleeping thread in the foreground process group can be waiting for input. */
	if (thread->state && (!scan->inspecting || thread->state != 'S' || !thread->terminal ||
			      thread->group != thread->foreground))
		return;
	if (thread->state)
		call = inspect_call(thread);
	wait = judge_thread(thread, call, scan->survey->raw);
	if (wait <= activity->wait)
		return;
	activity->wait = wait;
	activity->inner = inner ? thread->terminal : 0;
	activity->refused = call.kind == REFUSED_CALL;
	activity->reader = thread->process;
	memcpy(activity->program, thread->name, sizeof(activity->program));
}

static struct scan scan_threads(const struct survey *survey, bool inspecting)
{
	struct scan scan = { .survey = survey, .inspecting = inspecting };

	if (!visit_descendants(survey->leader, count_thread, &scan)) {
		scan.ours.wait = WAIT_UNKNOWN;
		scan.hidden = true;
	}
	return scan;
}

/* Sets @only_thread to the ID of the command's thread if it has exactly one, and otherwise to 0. */
static struct activity scan_proc(const struct survey *survey, pid_t *only_thread)
{
	struct scan first = scan_threads(survey,
					survey->raw || !survey->echoes || !survey->has_reader);
	struct activity activity = first.ours;

	if (survey->has_reader && activity.wait != READING_UNCERTAIN)
		activity.wait = first.hidden ? READING_UNCERTAIN : READING;
	/* A relay takes any key, so it is the program behind it that counts. */
	if (survey->raw && first.has_inner && activity.wait) {
		activity = first.inner;
		activity.wait = MIN(activity.wait, READING_UNCERTAIN);
		activity.running = first.ours.running;
		activity.cpu = first.ours.cpu;
	}

	/* Output may have passed from a thread that was seen late to one that was seen early. */
	if (activity.wait && !activity.running && first.threads > 1) {
		struct activity second = scan_threads(survey, false).ours;

		activity.running = second.running || second.cpu != activity.cpu;
	}
	*only_thread = first.threads == 1 ? first.last_thread : 0;
	return activity;
}

/* Returns the last process ID that the kernel allocated, or 0 if it does not say. */
static long read_last_pid(void)
{
	static bool opened;
	static int file;
	char text[16] = "";

	if (!opened) {
		file = open("/proc/sys/kernel/ns_last_pid", O_RDONLY | O_CLOEXEC);
		opened = true;
	}
	if (file < 0 || pread(file, text, sizeof(text) - 1, 0) <= 0)
		return 0;
	return strtol(text, NULL, 10);
}

/*
 * The result of the last scan is cached for the common case of a single-threaded command that
 * reads lines. While no new process appears, it is enough to check whether that thread is asleep.
 * The terminal alone cannot tell, because it still shows a reader that has just taken its line.
 */
struct activity inspect_command(const struct survey *survey)
{
	static struct {
		struct activity activity;
		pid_t only_thread;
		long last_pid;
	} cache;
	long last_pid = read_last_pid();
	bool no_new_process = last_pid && last_pid == cache.last_pid;
	bool reads_a_line = !survey->raw && survey->echoes && survey->has_reader;

	if (no_new_process && reads_a_line && cache.only_thread && cache.activity.wait == READING) {
		cache.activity.running = !is_asleep(cache.only_thread);
		cache.activity.cpu = read_cpu_time(cache.only_thread);
	} else {
		cache.activity = scan_proc(survey, &cache.only_thread);
	}
	cache.last_pid = last_pid;
	return cache.activity;
}
