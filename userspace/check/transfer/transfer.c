// SPDX-License-Identifier: GPL-2.0-only
/*
 * The two threads of a transfer: one fills the relay's input, and the other drains its output.
 *
 * A single thread with poll() would not do. A relay that sleeps in splice() on a socket holds its
 * pipe's lock, and then even a non-blocking call on our end of that pipe sleeps.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "check/verify/self_test.h"
#include "lib/clock.h"
#include "lib/io.h"
#include "lib/thread.h"
#include "pace.h"

/* This signal has an empty handler. It serves to interrupt a worker's system call. */
#define WAKE_UP		SIGURG
#define WAKE_UP_US	200

struct transfer *open_transfer(struct content content, uint64_t length, struct pace pace,
			       bool with_device)
{
	struct transfer *transfer = allocated(aligned_alloc(__alignof__(*transfer),
							    sizeof(*transfer)));

	memset(transfer, 0, sizeof(*transfer));
	open_checker(&transfer->checker, content, with_device);
	transfer->pace = pace;
	transfer->length = length;
	return transfer;
}

void cut_short(struct transfer *transfer)
{
	uint64_t unit = transfer->checker.content.pattern.size ?: SECTOR;

	transfer->length = MIN(transfer->length, roundup(transfer->input.moved + 1, unit));
}

static void wake_up(int number)
{
}

/* We may have inherited the signal blocked. Only our threads unblock it, not the command. */
static void allow_waking(void)
{
	sigset_t signals;
	int error;

	sigemptyset(&signals);
	sigaddset(&signals, WAKE_UP);
	error = pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
	if (error)
		fail(error, "cannot unblock a signal");
}

static void feed_and_end_input(struct transfer *transfer)
{
	int error = transfer->pace.feed(transfer);

	/* A relay that has stopped reading is judged by its output. */
	if (error && error != EPIPE && error != ECONNRESET)
		fail(error, "cannot send the stream");
	if (transfer->end_input)
		transfer->end_input(transfer->input.fd);
}

static void *fill_input(void *context)
{
	struct transfer *transfer = context;

	allow_waking();
	if (transfer->input.fd >= 0)
		feed_and_end_input(transfer);
	transfer->input.done = true;
	return NULL;
}

static void await_output(struct transfer *transfer)
{
	struct pollfd output = { transfer->output.fd, POLLIN, 0 };

	if (transfer->find_output)
		output.fd = transfer->find_output(transfer);
	transfer->output.fd = output.fd;
	while (output.fd >= 0 && !transfer->stopping) {
		if (poll(&output, 1, -1) > 0)
			break;
		if (errno != EINTR)
			fail(errno, "cannot wait for the stream");
	}
	transfer->first_output = now();
	transfer->last_output = transfer->first_output;
	transfer->has_output = true;
}

static bool wants_more(const struct transfer *transfer)
{
	if (transfer->output.fd < 0 || transfer->overrun || transfer->stopping)
		return false;
	/* After a wrong byte, the diagnosis needs the total, which only the end of file gives. */
	if (transfer->awaits_end || transfer->checker.wrong.count)
		return true;
	return transfer->checker.received != transfer->length;
}

/*
 * On one CPU this thread would otherwise preempt the relay after each of its writes, which halves
 * the relay's speed. If either call is refused, that costs only speed.
 */
static void drain_in_bulk(int output)
{
	pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){});
	grow_pipe(output, FAST_PIPE_SLOTS);
}

static void *drain_output(void *context)
{
	struct transfer *transfer = context;
	const struct checker *checker = &transfer->checker;

	allow_waking();
	await_output(transfer);
	if (transfer->pace.feed == feed_at_full_speed)
		drain_in_bulk(transfer->output.fd);
	while (wants_more(transfer)) {
		ssize_t got = transfer->pace.drain(transfer);

		if (got >= 0)
			transfer->last_output = now();
		else if (errno == ECONNRESET)
			transfer->reset = true;
		else if (errno != EINTR)
			fail(errno, "cannot read the stream");
		transfer->damaged = checker->wrong.count;
		transfer->output.moved = checker->received;
		if (checker->received > 2 * transfer->input.moved + MAX_EXCESS)
			transfer->overrun = true;
		if (!got)
			break;
	}
	transfer->output.done = true;
	return NULL;
}

void start_transfer(struct transfer *transfer)
{
	const struct sigaction action = { .sa_handler = wake_up };

	if (sigaction(WAKE_UP, &action, NULL))
		fail(errno, "cannot catch a signal");
	transfer->start = now();
	transfer->input.thread = start_thread(fill_input, transfer);
	transfer->output.thread = start_thread(drain_output, transfer);
}

/* The signal is repeated, since it may arrive just before the worker enters a blocking call. */
static void stop_worker(struct worker *worker)
{
	int error;

	while (!worker->done) {
		error = pthread_kill(worker->thread, WAKE_UP);
		/* ESRCH means that the worker has just finished. */
		if (error && error != ESRCH)
			fail(error, "cannot interrupt a thread");
		usleep(WAKE_UP_US);
	}
	error = pthread_join(worker->thread, NULL);
	if (error)
		fail(error, "cannot wait for a thread");
}

void stop_transfer(struct transfer *transfer)
{
	transfer->stopping = true;
	stop_worker(&transfer->input);
	stop_worker(&transfer->output);
	if (transfer->length == UNKNOWN)
		cut_short(transfer);
}

/* The relay is not to blame for a copy that we made, or that the kernel made in our tee(). */
static bool may_be_our_copy(const struct transfer *transfer, const struct result *result)
{
	if (transfer->fed_copies)
		return true;
	if (result->referenced == UNKNOWN || result->referenced == result->received)
		return false;
	return run_self_test();
}

struct result close_transfer(struct transfer *transfer)
{
	struct result result = {
		.expected = transfer->length,
		.received = transfer->checker.received,
		.has_totals = transfer->ending != OVERRAN && transfer->ending != STOPPED_READING,
		.seconds = transfer->last_output - transfer->first_output,
		.round_trip = transfer->round_trip,
		.spin = transfer->spin,
		.reached = transfer->pace.seconds ? transfer->checker.received : 0,
		.ending = transfer->ending,
		.was_reset = transfer->reset,
	};

	finish_checking(&transfer->checker, &result);
	if (may_be_our_copy(transfer, &result))
		result.referenced = UNKNOWN;
	if (result.fault && result.ending == NEVER_ENDED)
		result.ending = OUTPUT_STOPPED;
	if (!result.fault && !result.ending && transfer->reset)
		result.ending = WAS_RESET;
	close_checker(&transfer->checker);
	free(transfer);
	return result;
}
