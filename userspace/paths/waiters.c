// SPDX-License-Identifier: GPL-2.0-only
/*
 * The strategy for the wake-ups that a single stream never needs: those of a second thread that
 * waits on the same pipe, and that of a writer whose reader closes. It uses the chain's last pipe.
 */
#include <errno.h>
#include <unistd.h>

#include "calls.h"
#include "endpoints.h"
#include "failures.h"
#include "lib/clock.h"
#include "lib/io.h"
#include "lib/thread.h"
#include "strategies.h"

/* How many of the waiting threads have returned from their call with the right result. */
static atomic_int woken;

static void *read_a_byte(void *data)
{
	const struct transfer_step *step = data;
	char byte;

	if (read(step->to->ends[READ_END], &byte, 1) == 1)
		woken++;
	return NULL;
}

static void *write_a_page(void *data)
{
	const struct transfer_step *step = data;

	if (write(output_of(step), stream, getpagesize()) == getpagesize())
		woken++;
	return NULL;
}

static void *call_until_broken_pipe(void *data)
{
	struct transfer_step *step = data;

	if (try_call(step, PAGE) != -EPIPE)
		fail_round(step, "a wrong result: the pipe has no reader");
	woken++;
	return NULL;
}

/* Starts @count threads, and gives them time to block. */
static void start_waiters(void *(*waiter)(void *), struct transfer_step *step, int count)
{
	woken = 0;
	for (int i = 0; i < count; i++)
		start_thread(waiter, step);
	usleep(SETTLE_US);
}

static void expect_woken(int count, const char *message)
{
	double deadline = now() + STUCK_SECONDS;

	while (woken < count) {
		if (now() > deadline)
			fail_round(NULL, "a lost wake-up: %s", message);
		usleep(SETTLE_US);
	}
}

static void check_two_readers(struct transfer_step *step)
{
	start_waiters(read_a_byte, step, 2);
	must(write(output_of(step), stream, 2), "write");
	expect_woken(2, "a write() of 2 bytes did not reach two readers, each in a read() of 1");
}

/* This leaves the pipe full. */
static void check_two_writers(struct transfer_step *step)
{
	size_t slots = count_slots(output_of(step));
	size_t page_size = getpagesize();
	static char bytes[STREAM_SIZE];

	for (size_t i = 0; i < slots; i++)
		must(write(output_of(step), stream, page_size), "write");
	start_waiters(write_a_page, step, 2);
	must(read(step->to->ends[READ_END], bytes, 2 * page_size), "read");
	expect_woken(2, "a read() of two pages did not reach two writers of one page each");
}

/* The path's own call blocks on the full pipe, and must wake when the reader closes. */
static void check_closing_reader(struct transfer_step *step)
{
	chain->offered = PAGE;
	for (struct transfer_step *earlier = first_step(); earlier < step; earlier++) {
		while (count_waiting(earlier))
			transfer(earlier, count_waiting(earlier));
	}
	start_waiters(call_until_broken_pipe, step, 1);
	close_end(step->to, READ_END);
	expect_woken(1, "a writer slept on when its reader closed");
}

void test_multiple_waiters(void)
{
	struct transfer_step *into_last_pipe = last_step() - 1;

	check_two_readers(into_last_pipe);
	check_two_writers(into_last_pipe);
	check_closing_reader(into_last_pipe);
}
