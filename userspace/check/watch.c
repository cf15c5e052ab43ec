// SPDX-License-Identifier: GPL-2.0-only
/* Deciding when transfers are over, or have hung. */
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/clock.h"
#include "transfer.h"

/* A link may end a stall this long before it would count as a hang, or this long after damage. */
#define UNSTICK_SECONDS	1
/* The pause between two looks grows from the first of these to the second, as a run goes on. */
#define SHORT_PAUSE	0.0005
#define LONG_PAUSE	0.05

/* The time since a byte last moved. It is summed, so that any for which we stop is left out. */
struct lull {
	uint64_t moved;
	double idle, work;
	struct usage last;
	bool has_last;
};

static void prolong(struct lull *lull, double pause)
{
	struct usage usage = read_usage();
	/* Reading the end of its input again and again is no work. */
	bool spinning = usage.calls > lull->last.calls && usage.bytes == lull->last.bytes;

	if (lull->has_last && usage.cpu > lull->last.cpu)
		lull->work += usage.cpu - lull->last.cpu;
	if (spinning || !usage.running)
		lull->idle += pause;
	lull->last = usage;
	lull->has_last = true;
}

static enum ending name_hang(const struct transfer *transfer)
{
	if (transfer->output.done)
		return NEVER_EXITED;
	if (transfer->output.moved > transfer->length)
		return OVERRAN;
	if (!transfer->input.done)
		return STOPPED_READING;
	return transfer->output.moved == transfer->length ? NEVER_ENDED : OUTPUT_STOPPED;
}

/* Sets @transfer->ending if it is over for a bad reason. */
static bool is_over(struct transfer *transfer, const struct lull *lull,
		    const struct limits *limits, const struct command *command)
{
	struct hang_limit limit = transfer->output.moved || transfer->is_reply ? limits->later :
										  limits->at_first;
	double stuck = transfer->damaged ? UNSTICK_SECONDS : limit.idle - UNSTICK_SECONDS;
	bool may_end = !transfer->awaits_exit || command->ended;

	if (transfer->overrun)
		transfer->ending = OVERRAN;
	if (transfer->ending || (may_end && (transfer->output.done || command->interrupted)))
		return true;
	if (transfer->awaits_exit && command->ended && lull->idle > limits->daemon)
		return true;
	if (lull->idle > limit.idle || lull->work > limit.work)
		transfer->ending = name_hang(transfer);
	else if (transfer->unstick && lull->idle > stuck)
		transfer->unstick(transfer);
	return transfer->ending;
}

static void watch(struct transfer *const transfers[], int count, const struct limits *limits,
		  struct command *command)
{
	bool ended = command->ended;
	struct lull lull = {};
	double since = now();

	for (int over = 0; over < count;) {
		double pause = MIN(SHORT_PAUSE + (now() - since) / 8, LONG_PAUSE);
		bool signalled = command->pid ? await(command, NULL, pause) : usleep(pause * 1e6);
		uint64_t moved = 0;

		if (command->ended != ended)
			since = now();
		ended = command->ended;
		/* Bytes past the end are no progress, or a trickle would go on for ever. */
		for (int i = 0; i < count; i++)
			moved += transfers[i]->input.moved +
				 MIN(transfers[i]->output.moved, transfers[i]->length);
		if (moved != lull.moved)
			lull = (struct lull){ .moved = moved };
		else if (!signalled)
			prolong(&lull, pause);
		over = 0;
		for (int i = 0; i < count; i++)
			over += is_over(transfers[i], &lull, limits, command);
	}
}

void run_transfers(struct transfer *const transfers[], int count, const struct limits *limits,
		   struct command *command)
{
	for (int i = 0; i < count; i++)
		start_transfer(transfers[i]);
	watch(transfers, count, limits, command);
	for (int i = 0; i < count; i++) {
		/* A thread of ours may be waiting for the lock of a pipe that the command holds. */
		if (transfers[i]->awaits_exit && (transfers[i]->ending || command->interrupted))
			end_descendants(command, SIGSTOP);
		stop_transfer(transfers[i]);
	}
}
