// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include "calls.h"
#include "waiting.h"

struct tally {
	const struct survey *survey;
	bool inspecting;
	enum wait ours;
	enum wait inner;	/* on a terminal that the command made, as script and apt do */
	dev_t inner_terminal;
	bool has_inner;
	bool running;
	double cpu;
	int threads;
};

static enum wait judge_thread(const struct thread *thread, bool raw)
{
	struct call call = inspect_call(thread);

	if (call.kind == OTHER_CALL)
		return NOT_WAITING;
	if (call.kind == UNKNOWN_CALL)
		return HIDDEN;
	/* A thread may read keys all the time, and leave the drawing to another. */
	if (call.kind == READ_CALL || (call.alone && !call.timed))
		return raw && thread->threads > 1 ? ASKING : READING;
	if (call.alone)
		return raw ? ATTENTIVE : ASKING;
	return call.timed || thread->has_children ? LISTENING : ATTENTIVE;
}

static void count_thread(const struct thread *thread, void *data)
{
	struct tally *tally = data;
	const struct survey *survey = tally->survey;
	bool inner = thread->terminal && thread->terminal != survey->terminal;
	enum wait wait;

	tally->threads++;
	tally->has_inner |= inner && thread->state != 'Z';
	tally->running |= thread->state && strchr("RDT", thread->state);
	if (thread->id == thread->process)
		tally->cpu += read_cpu_time(thread->process);
	if (!thread->state)
		tally->ours = MAX(tally->ours, HIDDEN);
	/* Only the foreground can read. */
	if (!tally->inspecting || thread->state != 'S' || !thread->terminal ||
	    thread->group != thread->foreground)
		return;
	wait = judge_thread(thread, survey->raw);
	if (inner && wait > tally->inner)
		tally->inner_terminal = thread->terminal;
	if (inner)
		tally->inner = MAX(tally->inner, wait);
	else
		tally->ours = MAX(tally->ours, wait);
}

static struct tally take_tally(const struct survey *survey, bool inspecting)
{
	struct tally tally = { .survey = survey, .inspecting = inspecting };

	if (!visit_descendants(survey->leader, count_thread, &tally))
		tally.ours = HIDDEN;
	return tally;
}

struct activity survey_command(const struct survey *survey)
{
	struct tally first = take_tally(survey, survey->raw || !survey->has_reader);
	struct activity activity = { first.ours, first.running, first.cpu, 0 };

	if (survey->has_reader && first.ours != ASKING)
		activity.wait = READING;
	/* A relay takes any key, so it is the program behind it that counts. */
	if (survey->raw && first.has_inner && activity.wait > HIDDEN) {
		activity.wait = MIN(first.inner, ASKING);
		activity.inner = first.inner_terminal;
	}

	/* Output may have passed from a thread that was seen late to one that was seen early. */
	if (activity.wait && !activity.running && first.threads > 1) {
		struct tally second = take_tally(survey, false);

		activity.running = second.running || second.cpu != first.cpu;
	}
	return activity;
}
