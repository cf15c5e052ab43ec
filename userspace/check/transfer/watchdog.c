// SPDX-License-Identifier: GPL-2.0-only
/* Watching transfers, and deciding when they have finished or hung. */
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/clock.h"
#include "transfer.h"

/*
 * force_flush() is called this long before a stall would count as a hang. If the stream is damaged
 * already, it is called after a stall of this length.
 */
#define FLUSH_SECONDS	1
/* The interval between two polls grows from the first of these to the second, in seconds. */
#define SHORT_PAUSE	0.0005
#define LONG_PAUSE	0.05

/*
 * The time since a byte last moved. It is a sum of polling intervals, and not a difference of two
 * clock readings, so that it excludes any time for which yescheck itself was stopped.
 */
struct stall {
	uint64_t moved;		/* the bytes that had moved when it began */
	double idle, work;	/* as in struct hang_limit */
	struct usage last;
	bool has_last;
};

static void extend_stall(struct stall *stall, double pause)
{
	struct usage usage = read_usage();
	/* Reading the end of its input again and again does not count as work. */
	bool spinning = usage.calls > stall->last.calls && usage.bytes == stall->last.bytes;

	if (stall->has_last && usage.cpu > stall->last.cpu)
		stall->work += usage.cpu - stall->last.cpu;
	if (spinning || !usage.running)
		stall->idle += pause;
	stall->last = usage;
	stall->has_last = true;
}

static enum ending classify_hang(const struct transfer *transfer)
{
	if (transfer->output.done)
		return NEVER_EXITED;
	if (transfer->output.moved > transfer->length)
		return OVERRAN;
	if (!transfer->input.done)
		return STOPPED_READING;
	return transfer->output.moved == transfer->length ? NEVER_ENDED : OUTPUT_STOPPED;
}

static struct hang_limit current_limit(const struct transfer *transfer, const struct limits *limits)
{
	if (transfer->output.moved || transfer->is_reply)
		return limits->later;
	return limits->at_first;
}

/* Returns whether the transfer has finished or hung. A hang also sets @transfer->ending. */
static bool is_over(struct transfer *transfer, const struct stall *stall,
		    const struct limits *limits, const struct command *command)
{
	struct hang_limit limit = current_limit(transfer, limits);
	double flush_after = transfer->damaged ? FLUSH_SECONDS : limit.idle - FLUSH_SECONDS;
	bool may_end = !transfer->awaits_exit || command->ended;

	if (transfer->overrun)
		transfer->ending = OVERRAN;
	if (transfer->ending)
		return true;
	if (may_end && (transfer->output.done || command->interrupted))
		return true;
	if (transfer->awaits_exit && command->ended && stall->idle > limits->daemon)
		return true;
	if (stall->idle > limit.idle || stall->work > limit.work) {
		transfer->ending = classify_hang(transfer);
		return true;
	}
	if (transfer->force_flush && stall->idle > flush_after)
		transfer->force_flush(transfer);
	return false;
}

/* Sleeps, and handles the command's signals. Returns whether a signal cut the sleep short. */
static bool sleep_or_take_signal(struct command *command, double seconds)
{
	if (command->pid)
		return await(command, NULL, seconds);
	return usleep(seconds * 1e6) < 0;
}

/* Output past the end of the stream is not progress, or a trickle could go on for ever. */
static uint64_t count_progress(struct transfer *const transfers[], int count)
{
	uint64_t moved = 0;

	for (int i = 0; i < count; i++) {
		moved += transfers[i]->input.moved;
		moved += MIN(transfers[i]->output.moved, transfers[i]->length);
	}
	return moved;
}

static void watch(struct transfer *const transfers[], int count, const struct limits *limits,
		  struct command *command)
{
	bool ended = command->ended;
	struct stall stall = {};
	double since = now();
	bool all_over;

	do {
		double pause = MIN(SHORT_PAUSE + (now() - since) / 8, LONG_PAUSE);
		bool signalled = sleep_or_take_signal(command, pause);
		uint64_t moved = count_progress(transfers, count);

		/* The output usually ends just after the command exits, so poll quickly again. */
		if (command->ended != ended)
			since = now();
		ended = command->ended;
		if (moved != stall.moved)
			stall = (struct stall){ .moved = moved };
		else if (!signalled)
			extend_stall(&stall, pause);

		all_over = true;
		for (int i = 0; i < count; i++) {
			if (!is_over(transfers[i], &stall, limits, command))
				all_over = false;
		}
	} while (!all_over);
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
