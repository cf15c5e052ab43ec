// SPDX-License-Identifier: GPL-2.0-only
/* Nothing more is sent until a burst has arrived, so no later wake-up can hide a lost one. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <unistd.h>

#include "calls.h"
#include "faults.h"
#include "lib/clock.h"
#include "lib/thread.h"
#include "places.h"
#include "rounds.h"

#define BURSTS		6
#define LOOK_US		500
/* MSG_MORE holds the last byte for 200 ms. */
#define LATE_SECONDS	0.15

enum bed { IN_THE_CALL, IN_POLL, IN_EPOLL };

static atomic_bool sink_paused, all_sent;
static atomic_int finished;
/* Before Linux 6.5, a sendfile() that asks for more than there is leaves its last bytes unsent. */
static bool sends_exactly;

static void sleep_in(enum bed bed, const struct leg *leg, int epoll)
{
	struct epoll_event events[2];

	if (bed == IN_THE_CALL)
		fault(leg, "a wrong result: it should have waited");
	if (bed == IN_EPOLL) {
		epoll_wait(epoll, events, 2, -1);
		return;
	}
	if (leg->from->kind <= KTLS)
		poll(&(struct pollfd){ leg->from->ends[0], POLLIN, 0 }, 1, -1);
	if (leg->to->kind <= KTLS)
		poll(&(struct pollfd){ leg->to->ends[1], POLLOUT, 0 }, 1, -1);
}

static int watch_ends(const struct leg *leg)
{
	int epoll = must(epoll_create1(0), "epoll_create1");

	for (int end = 0; end < 2; end++)
		if (leg->from[end].kind <= KTLS)
			must(epoll_ctl(epoll, EPOLL_CTL_ADD, leg->from[end].ends[end],
				       &(struct epoll_event){ .events = EPOLLET |
					       (end ? EPOLLOUT : EPOLLIN) }), "epoll_ctl");
	return epoll;
}

/* Files and memory wake nobody. A splice from a socket keeps the pipe locked while it sleeps. */
static bool must_hold_back(const struct leg *leg, enum bed bed)
{
	return (leg->from->kind > KTLS && count_waiting(leg) <= 0) ||
	       (leg == last_leg() && sink_paused) ||
	       (bed == IN_THE_CALL && is_socket(leg->from) && count_waiting(leg + 1) > 0);
}

static void *run_leg(void *data)
{
	struct leg *leg = data;
	enum bed bed = MAX(0, nrand48(leg->seed) % 4 - 1);
	int epoll = bed == IN_EPOLL ? watch_ends(leg) : -1;
	ssize_t result = -EAGAIN;

	while (result && !(all_sent && leg->from->kind > KTLS)) {
		size_t size;

		if (must_hold_back(leg, bed)) {
			usleep(LOOK_US);
			continue;
		}
		if (bed != IN_THE_CALL && !leg->last.state)
			stop_blocking(leg);
		size = draw_size(leg);
		if (leg->call == SENDFILE && sends_exactly)
			size = MIN(size, (size_t)count_waiting(leg));
		result = take_step(leg, size);
		if (result == -EAGAIN)
			sleep_in(bed, leg, epoll);
	}
	if (!all_sent)
		fault(leg, "a wrong result: the stream has not ended");
	if (leg->to->kind <= KTLS)
		close_end(leg->to, 1);
	finished++;
	return NULL;
}

static void await_arrival(bool promptly)
{
	double start = now(), since = start;
	const struct leg *late = NULL;

	for (off_t seen = -1; last_leg()->moved < chain->offered;) {
		off_t moved = 0;

		usleep(LOOK_US + (now() - since) * 1e4);
		for (const struct leg *leg = last_leg() + 1; leg-- > chain->legs;) {
			moved += leg->moved;
			if (promptly && !late && now() > start + LATE_SECONDS &&
			    count_waiting(leg) > 0)
				late = leg;
		}
		if (moved != seen)
			since = now();
		else if (now() > since + STUCK_SECONDS)
			report_stuck();
		seen = moved;
	}
	if (late)
		fault(NULL, "late bytes: they waited in the %s, and took %.0f ms",
		      name_place(late->from), (now() - start) * 1000);
}

static void send_all(size_t most, bool promptly)
{
	double limit;

	sends_exactly = is_older_than(6, 5);
	chain->written = nrand48(chain->seed) % 3;
	for (struct leg *leg = chain->legs; leg <= last_leg(); leg++)
		start_thread(run_leg, leg);
	for (int burst = 0; burst < BURSTS; burst++) {
		/* Behind a sink that has paused, the writers go to sleep too. */
		sink_paused = !promptly && burst % 2;
		usleep(SETTLE_US);
		chain->offered += 1 + nrand48(chain->seed) % (sink_paused ? most : STEP);
		usleep(SETTLE_US);
		sink_paused = false;
		await_arrival(promptly && !chain->real_time);
	}

	usleep(SETTLE_US);
	all_sent = true;
	for (limit = now() + STUCK_SECONDS; finished < chain->count; usleep(SETTLE_US))
		if (now() > limit)
			fault(NULL, "a lost wake-up: a reader slept on when its writer closed");
}

void send_bursts(void)
{
	send_all(160 << 10, false);
}

void send_trickle(void)
{
	send_all(STEP, true);
}
