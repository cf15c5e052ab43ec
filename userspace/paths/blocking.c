// SPDX-License-Identifier: GPL-2.0-only
/*
 * The strategies in which each step has a thread, which sleeps until its neighbour wakes it. The
 * stream is sent in bursts. Nothing more is sent until a burst has arrived, so a later wake-up
 * cannot hide one that was lost.
 */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <unistd.h>

#include "calls.h"
#include "endpoints.h"
#include "failures.h"
#include "lib/clock.h"
#include "lib/thread.h"
#include "strategies.h"

#define BURSTS			6
#define MAX_LARGE_BURST		(160 << 10)
#define POLL_INTERVAL_US	500
/* A wrong MSG_MORE delays the last bytes by 200 ms, so the limit is below that. */
#define LATE_SECONDS		0.15

enum wait_method { BLOCKING_CALL, POLL, EPOLL };

static atomic_bool sink_paused, all_sent;
static atomic_int finished_threads;
/* Before Linux 6.5, a sendfile() that asks for more than there is leaves its last bytes unsent. */
static bool sendfile_needs_exact_size;

static enum wait_method choose_wait_method(struct transfer_step *step)
{
	static const enum wait_method methods[] = { BLOCKING_CALL, BLOCKING_CALL, POLL, EPOLL };

	return methods[nrand48(step->seed) % ARRAY_SIZE(methods)];
}

static int open_epoll(const struct transfer_step *step)
{
	int epoll = set_up(epoll_create1(0), "make an epoll instance");

	if (is_pollable(step->from))
		add_to_epoll(epoll, step->from, READ_END);
	if (is_pollable(step->to))
		add_to_epoll(epoll, step->to, WRITE_END);
	return epoll;
}

static void poll_for(int fd, short event)
{
	struct pollfd file = { .fd = fd, .events = event };

	if (poll(&file, 1, -1) < 0 && errno != EINTR)
		check_error(errno, "poll");
}

/* Sleeps after a call gave EAGAIN. If io_uring interrupts the sleep, the call is tried again. */
static void wait_until_ready(const struct transfer_step *step, enum wait_method method, int epoll)
{
	struct epoll_event events[2];

	switch (method) {
	case BLOCKING_CALL:
		fail_round(step, "a wrong result: it should have waited");
	case POLL:
		if (is_pollable(step->from))
			poll_for(input_of(step), POLLIN);
		if (is_pollable(step->to))
			poll_for(output_of(step), POLLOUT);
		break;
	case EPOLL:
		if (epoll_wait(epoll, events, ARRAY_SIZE(events), -1) < 0 && errno != EINTR)
			check_error(errno, "epoll_wait");
		break;
	}
}

static bool must_delay_call(const struct transfer_step *step, enum wait_method method)
{
	/* A call on a file or on memory does not wait for bytes. */
	if (!is_pollable(step->from) && count_waiting(step) <= 0)
		return true;
	if (step == last_step() && sink_paused)
		return true;
	/* A splice from a socket locks its output pipe while it sleeps, so let that drain. */
	return method == BLOCKING_CALL && is_socket(step->from) && count_waiting(step + 1) > 0;
}

/* A pipe or a socket reports the end of the stream. For any other input, all_sent does. */
static bool has_input_ended(const struct transfer_step *step, ssize_t last_result)
{
	return last_result == 0 || (all_sent && !is_pollable(step->from));
}

static void *run_step_thread(void *data)
{
	struct transfer_step *step = data;
	enum wait_method method = choose_wait_method(step);
	int epoll = method == EPOLL ? open_epoll(step) : -1;
	ssize_t result = -EAGAIN;

	while (!has_input_ended(step, result)) {
		size_t size;

		if (must_delay_call(step, method)) {
			usleep(POLL_INTERVAL_US);
			continue;
		}
		if (method != BLOCKING_CALL && step->last.state == NOT_MADE)
			make_nonblocking(step);
		size = random_call_size(step);
		if (step->call == SENDFILE && sendfile_needs_exact_size)
			size = MIN(size, (size_t)count_waiting(step));
		result = transfer(step, size);
		if (result == -EAGAIN)
			wait_until_ready(step, method, epoll);
	}
	if (!all_sent)
		fail_round(step, "a wrong result: the stream has not ended");
	if (is_pollable(step->to))
		close_end(step->to, WRITE_END);
	finished_threads++;
	return NULL;
}

static off_t sum_moved(void)
{
	off_t sum = 0;

	for (const struct transfer_step *step = first_step(); step <= last_step(); step++)
		sum += step->moved;
	return sum;
}

/* Returns the endpoint nearest to the sink that holds bytes, or NULL. */
static const struct endpoint *find_waiting_bytes(void)
{
	for (int i = chain->step_count - 1; i >= 0; i--) {
		if (count_waiting(&chain->steps[i]) > 0)
			return chain->steps[i].from;
	}
	return NULL;
}

/* Waits until the sink has all that was offered. */
static void await_burst(bool check_latency)
{
	double start = now(), last_progress = start;
	const struct endpoint *late = NULL;
	off_t moved_before = -1;

	while (last_step()->moved < chain->offered) {
		double stalled_seconds = now() - last_progress;
		off_t moved;

		usleep(POLL_INTERVAL_US + stalled_seconds / 100 * 1e6);
		if (check_latency && !late && now() > start + LATE_SECONDS)
			late = find_waiting_bytes();
		moved = sum_moved();
		if (moved != moved_before)
			last_progress = now();
		else if (now() > last_progress + STUCK_SECONDS)
			fail_as_stuck();
		moved_before = moved;
	}
	if (late)
		fail_round(NULL, "late bytes: they waited in the %s, and took %.0f ms",
			   name_endpoint(late), (now() - start) * 1000);
}

static void start_threads(void)
{
	sendfile_needs_exact_size = kernel_before(6, 5);
	chain->writes = nrand48(chain->seed) % WRITE_FREQUENCIES;
	for (struct transfer_step *step = first_step(); step <= last_step(); step++)
		start_thread(run_step_thread, step);
}

/* Offers from 1 to @max_size more bytes, while every thread is asleep. */
static void offer_burst(size_t max_size)
{
	usleep(SETTLE_US);
	chain->offered += 1 + nrand48(chain->seed) % max_size;
	usleep(SETTLE_US);
}

/* Each thread closes its output when its input ends, which must wake the next one. */
static void end_stream(void)
{
	double deadline;

	usleep(SETTLE_US);
	all_sent = true;
	deadline = now() + STUCK_SECONDS;
	while (finished_threads < chain->step_count) {
		if (now() > deadline)
			fail_round(NULL,
				   "a lost wake-up: a reader slept on when its writer closed");
		usleep(SETTLE_US);
	}
}

void test_blocking(void)
{
	start_threads();
	for (int burst = 0; burst < BURSTS; burst++) {
		/* Every second burst is large and meets a paused sink, so the writers sleep too. */
		sink_paused = burst % 2 == 1;
		offer_burst(sink_paused ? MAX_LARGE_BURST : CHUNK);
		sink_paused = false;
		await_burst(false);
	}
	end_stream();
}

void test_latency(void)
{
	start_threads();
	for (int burst = 0; burst < BURSTS; burst++) {
		offer_burst(CHUNK);
		await_burst(!chain->real_time);
	}
	end_stream();
}
