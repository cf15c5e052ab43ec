// SPDX-License-Identifier: GPL-2.0-only
/* Starting a command, deciding when it is over or has hung, and ending it. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/processes.h"
#include "pumps.h"

/* A hang is this long with no byte moved, and no work done; or this much work. */
#define STALL_SECONDS		15
#define WORK_SECONDS		600
/* In a trial, once it has begun. socat sleeps for a second at each EAGAIN. */
#define TRIAL_STALL_SECONDS	4
#define TRIAL_WORK_SECONDS	10
/* Once the command has ended, what still holds its output may be a daemon. Not in a trial. */
#define LINGER_SECONDS		1
#define GRACE_SECONDS		1
/* Between two looks at the pumps, while the command runs and after it. */
#define LONG_PAUSE		0.05
#define SHORT_PAUSE		0.002

/* Since a byte last moved. Times are summed, so that any for which we are stopped is left out. */
struct lull {
	uint64_t moved;
	double idle, work;
	struct activity last;
	bool has_last;
};

void start_command(struct command *command, char *words[])
{
	/* Orphans stay among our descendants, to be seen and ended. */
	prctl(PR_SET_CHILD_SUBREAPER, 1UL);
	fork_command(command, words);
}

void end_command(struct command *command, int first_signal)
{
	double limit = now() + GRACE_SECONDS;

	if (!command->pid)
		return;
	signal_descendants(getpid(), first_signal, true);
	while (first_signal != SIGSTOP && signal_descendants(getpid(), 0, true) && now() < limit)
		await(command, NULL, SHORT_PAUSE);
	signal_descendants(getpid(), SIGKILL, true);
	if (!command->ended)
		kill(command->pid, SIGKILL);
	/* Its port is free only once its last thread has gone. */
	for (limit = now() + STALL_SECONDS; waitpid(-1, NULL, WNOHANG) >= 0 && now() < limit;)
		usleep(SHORT_PAUSE * 1e6);
	command->ended = true;
}

static void prolong(struct lull *lull, double pause)
{
	struct activity activity = read_activity();
	/* Reading the end of its input again and again is no work. */
	bool spinning = activity.calls > lull->last.calls && activity.bytes == lull->last.bytes;

	if (lull->has_last && activity.cpu > lull->last.cpu)
		lull->work += activity.cpu - lull->last.cpu;
	if (spinning || !activity.running)
		lull->idle += pause;
	lull->last = activity;
	lull->has_last = true;
}

static bool has_hung(const struct lull *lull, const struct pumps *pumps)
{
	if (pumps->trial && pumps->output.moved)
		return lull->idle > TRIAL_STALL_SECONDS || lull->work > TRIAL_WORK_SECONDS;
	return lull->idle > STALL_SECONDS ||
	       lull->work > (pumps->trial ? 3 * TRIAL_WORK_SECONDS : WORK_SECONDS);
}

static const char *name_hang(const struct pumps *pumps)
{
	if (pumps->output.done)
		return "it never exited";
	if (!pumps->input.done)
		return "it stopped reading";
	return pumps->output.moved == pumps->length ? never_ended : "its output stopped";
}

static bool is_over(const struct pumps *pumps, const struct command *command)
{
	if (pumps->sockets)
		return pumps->output.done || command->interrupted;
	return command->ended && (pumps->output.done || command->interrupted);
}

/* Returns why the command must be ended, or NULL. */
static const char *watch(const struct pumps *pumps, struct command *command)
{
	struct lull lull = {};

	while (!pumps->overrun && !is_over(pumps, command)) {
		bool ending = pumps->sockets ? pumps->input.done && lull.idle < LONG_PAUSE :
					       command->ended;
		double pause = ending ? SHORT_PAUSE : LONG_PAUSE;
		bool signalled = command->pid ? await(command, NULL, pause) : usleep(pause * 1e6);
		uint64_t moved = pumps->input.moved + pumps->output.moved;

		if (moved != lull.moved)
			lull = (struct lull){ .moved = moved };
		else if (!signalled)
			prolong(&lull, pause);
		if (!pumps->sockets && !pumps->trial && command->ended &&
		    lull.idle > LINGER_SECONDS)
			break;
		if (has_hung(&lull, pumps))
			return name_hang(pumps);
	}
	return pumps->overrun ? "its output did not end" : NULL;
}

struct result run_pumps(struct pumps *pumps, struct command *command)
{
	struct result result = {};

	start_pumps(pumps);
	result.killed = watch(pumps, command);
	result.has_totals = !pumps->overrun && (pumps->input.done || !result.killed);
	if (command->ended)
		result.status = command->status;
	/* A pump may be waiting for a lock that the command holds. */
	if (result.killed || command->interrupted)
		end_command(command, SIGSTOP);
	stop_pumps(pumps);

	if (pumps->checker.wrong.count && result.killed == never_ended)
		result.killed = "its output stopped";
	result.seconds = pumps->last_output - pumps->first_output;
	result.expected = pumps->length;
	result.received = pumps->checker.received;
	result.referenced = count_referenced(&pumps->checker);
	diagnose(&pumps->checker, pumps->request->telling, &result);
	return result;
}
