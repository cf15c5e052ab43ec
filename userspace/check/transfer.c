// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each pipe needs its own thread. A relay that sleeps in splice() on a socket holds
 * its pipe's lock, and then even a non-blocking call on our end of that pipe sleeps.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/io.h"
#include "lib/thread.h"
#include "pace.h"
#include "self_test.h"

/* This signal only interrupts a call. */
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

	sigemptyset(&signals);
	sigaddset(&signals, WAKE_UP);
	pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

static void *fill_input(void *context)
{
	struct transfer *transfer = context;
	int error;

	allow_waking();
	error = transfer->input.fd < 0 ? 0 : transfer->pace.feed(transfer);
	if (error && error != EPIPE && error != ECONNRESET)
		fail(error, "cannot send the stream");
	if (transfer->end_input)
		transfer->end_input(transfer->input.fd);
	transfer->input.done = true;
	return NULL;
}

static void await_output(struct transfer *transfer)
{
	struct pollfd output = { transfer->output.fd, POLLIN, 0 };

	if (transfer->find_output)
		output.fd = transfer->find_output(transfer);
	transfer->output.fd = output.fd;
	while (output.fd >= 0 && !transfer->stopping && poll(&output, 1, -1) <= 0)
		;
	transfer->first_output = now();
	transfer->last_output = transfer->first_output;
	transfer->has_output = true;
}

/* After a wrong byte, only the end tells how many bytes there were. */
static bool wants_more(const struct transfer *transfer)
{
	return transfer->output.fd >= 0 && !transfer->overrun && !transfer->stopping &&
	       (transfer->awaits_end || transfer->checker.wrong.count ||
		transfer->checker.received != transfer->length);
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
	for (ssize_t got = 1; got && wants_more(transfer);) {
		got = transfer->pace.drain(transfer);
		transfer->reset |= got < 0 && errno == ECONNRESET;
		if (got < 0 && errno != EINTR && errno != ECONNRESET)
			fail(errno, "cannot read the stream");
		if (got >= 0)
			transfer->last_output = now();
		transfer->damaged = checker->wrong.count;
		transfer->output.moved = checker->received;
		if (checker->received > 2 * transfer->input.moved + MAX_EXCESS)
			transfer->overrun = true;
	}
	transfer->output.done = true;
	return NULL;
}

void start_transfer(struct transfer *transfer)
{
	sigaction(WAKE_UP, &(struct sigaction){ .sa_handler = wake_up }, NULL);
	transfer->start = now();
	transfer->input.thread = start_thread(fill_input, transfer);
	transfer->output.thread = start_thread(drain_output, transfer);
}

static void stop_pump(struct pump *pump)
{
	while (!pump->done) {
		pthread_kill(pump->thread, WAKE_UP);
		usleep(WAKE_UP_US);
	}
	pthread_join(pump->thread, NULL);
}

void stop_transfer(struct transfer *transfer)
{
	transfer->stopping = true;
	stop_pump(&transfer->input);
	stop_pump(&transfer->output);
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
