// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "calls.h"
#include "waiting.h"

struct tally {
	const struct survey *survey;
	bool inspecting;
	struct activity ours;
	struct activity inner;	/* on a terminal that the command made, as script and apt do */
	bool has_inner;
	bool hidden;		/* /proc does not show whether some thread can run */
	int threads;
	pid_t last_thread;
};

static enum wait judge_thread(const struct thread *thread, struct call call, bool raw)
{
	if (call.kind == OTHER_CALL)
		return NOT_WAITING;
	if (call.kind == UNKNOWN_CALL || call.kind == REFUSED_CALL)
		return UNCLEAR;
	/* A thread may read keys all the time, and leave the drawing to another. */
	if (call.kind == READ_CALL || (call.alone && !call.timed))
		return raw && thread->threads > 1 ? ASKING : READING;
	if (call.alone)
		return PAUSING;
	return call.timed || thread->has_children ? LISTENING : ATTENTIVE;
}

static void count_thread(const struct thread *thread, void *data)
{
	struct tally *tally = data;
	bool inner = thread->terminal && thread->terminal != tally->survey->terminal;
	struct activity *activity = inner ? &tally->inner : &tally->ours;
	struct call call = { .kind = REFUSED_CALL };
	enum wait wait;

	tally->threads++;
	tally->last_thread = thread->id;
	tally->hidden |= !thread->state;
	tally->has_inner |= inner && thread->state != 'Z';
	tally->ours.running |= thread->state && strchr("RDT", thread->state);
	if (thread->id == thread->process)
		tally->ours.cpu += read_cpu_time(thread->process);
	/* Only the foreground can read. */
	if (thread->state && (!tally->inspecting || thread->state != 'S' || !thread->terminal ||
			      thread->group != thread->foreground))
		return;
	if (thread->state)
		call = inspect_call(thread);
	wait = judge_thread(thread, call, tally->survey->raw);
	if (wait <= activity->wait)
		return;
	activity->wait = wait;
	activity->inner = inner ? thread->terminal : 0;
	activity->refused = call.kind == REFUSED_CALL;
	activity->reader = thread->process;
	memcpy(activity->program, thread->name, sizeof(activity->program));
}

static struct tally take_tally(const struct survey *survey, bool inspecting)
{
	struct tally tally = { .survey = survey, .inspecting = inspecting };

	if (!visit_descendants(survey->leader, count_thread, &tally)) {
		tally.ours.wait = UNCLEAR;
		tally.hidden = true;
	}
	return tally;
}

/* Sets @only_thread to 0 unless the command has just one. */
static struct activity look_through_proc(const struct survey *survey, pid_t *only_thread)
{
	struct tally first = take_tally(survey,
					survey->raw || !survey->echoes || !survey->has_reader);
	struct activity activity = first.ours;

	if (survey->has_reader && activity.wait != ASKING)
		activity.wait = first.hidden ? ASKING : READING;
	/* A relay takes any key, so it is the program behind it that counts. */
	if (survey->raw && first.has_inner && activity.wait) {
		activity = first.inner;
		activity.wait = MIN(activity.wait, ASKING);
		activity.running = first.ours.running;
		activity.cpu = first.ours.cpu;
	}

	/* Output may have passed from a thread that was seen late to one that was seen early. */
	if (activity.wait && !activity.running && first.threads > 1) {
		struct activity second = take_tally(survey, false).ours;

		activity.running = second.running || second.cpu != activity.cpu;
	}
	*only_thread = first.threads == 1 ? first.last_thread : 0;
	return activity;
}

/*
 * A command of one thread that sleeps in a read has nothing else to print, unless it has forked.
 * The terminal alone cannot tell, since it still shows a reader that has just taken its line.
 */
struct activity survey_command(const struct survey *survey)
{
	static char last_pid[16];
	static struct activity last;
	static pid_t only_thread;
	static int pids;
	char pid[sizeof(last_pid)] = "";

	pids = pids ?: open("/proc/sys/kernel/ns_last_pid", O_RDONLY | O_CLOEXEC);
	if (pread(pids, pid, sizeof(pid) - 1, 0) <= 0 || strcmp(pid, last_pid) || !only_thread ||
	    survey->raw || !survey->echoes || !survey->has_reader || last.wait != READING) {
		last = look_through_proc(survey, &only_thread);
	} else {
		last.running = !is_asleep(only_thread);
		last.cpu = read_cpu_time(only_thread);
	}
	memcpy(last_pid, pid, sizeof(pid));
	return last;
}
