// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "calls.h"
#include "faults.h"
#include "lib/clock.h"
#include "lib/device.h"
#include "lib/io.h"
#include "places.h"
#include "rounds.h"

#define ROUND_BYTES	(192 << 10)
#define FOREIGN		"\377\376\375"
#define FOREIGN_SIZE	((ssize_t)sizeof(FOREIGN) - 1)

/* For each place, an edge-triggered epoll of its reading end, and one of its writing end. */
static int watchers[MAX_LEGS + 1][2];

/* Whether a pipe's reader, and its writer, has had its SIGIO, which comes as SIGUSR1 or SIGUSR2. */
static volatile sig_atomic_t signalled[2];

static void note_signal(int number)
{
	signalled[number == SIGUSR2] = true;
}

static void watch(const struct place *place)
{
	for (int end = 0; end < 2 && place->kind <= KTLS; end++) {
		struct epoll_event event = { .events = EPOLLET | (end ? EPOLLOUT : EPOLLIN) };
		int epoll = must(epoll_create1(0), "epoll_create1");

		must(epoll_ctl(epoll, EPOLL_CTL_ADD, place->ends[end], &event), "epoll_ctl");
		watchers[place - chain->places][end] = epoll;
	}
	for (int end = 0; end < 2 && is_pipe(place); end++) {
		int fd = place->ends[end];

		fcntl(fd, F_SETOWN, getpid());
		fcntl(fd, F_SETSIG, end ? SIGUSR2 : SIGUSR1);
		fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_ASYNC);
	}
}

static bool has_edge(const struct place *place, int end, int seconds)
{
	int epoll = watchers[place - chain->places][end];
	struct epoll_event event;

	return epoll && TEMP_FAILURE_RETRY(epoll_wait(epoll, &event, 1, seconds * 1000)) > 0;
}

static bool is_ready(const struct place *place, int end)
{
	struct pollfd file = { place->ends[end], end ? POLLOUT : POLLIN, 0 };

	return poll(&file, 1, 0) > 0 && file.revents & file.events;
}

/* @reader is the leg that empties the pipe. */
static void check_pipe(const struct leg *leg, const struct leg *reader)
{
	off_t waiting = count_waiting(reader);
	int count = -1;

	if (reader > last_leg() || !is_pipe(reader->from))
		return;
	ioctl(reader->from->ends[0], FIONREAD, &count);
	if (count != waiting)
		fault(leg, "a wrong result: its %s then holds %d bytes, and not %jd",
		      reader == leg ? "input" : "output", count, (intmax_t)waiting);
	if (is_ready(reader->from, 0) != !!waiting || (!waiting && !is_ready(reader->from, 1)))
		fault(leg, "a wrong result: poll() then misjudges a pipe of %d bytes", count);
}

static void check_wake_ups(const struct leg *leg, bool of_reader, bool of_writer)
{
	if (of_reader && !has_edge(leg->to, 0, STUCK_SECONDS))
		fault(leg, "a lost wake-up: epoll did not tell the reader");
	if (of_writer && !has_edge(leg->from, 1, 0))
		fault(leg, "a lost wake-up: epoll did not tell the writer");
	if ((of_reader && is_pipe(leg->to) && !signalled[0]) || (of_writer && !signalled[1]))
		fault(leg, "a lost wake-up: no SIGIO came");
}

/* A pipe gets a new ring, unless it holds too much. A file's bytes must come back from the disk. */
static void disturb(struct leg *leg)
{
	int fd = leg->to->ends[1];

	if (is_pipe(leg->to) && fcntl(fd, F_SETPIPE_SZ, PAGE << nrand48(leg->seed) % 7) < 0 &&
	    errno != EBUSY)
		must(-1, "F_SETPIPE_SZ");
	if (leg->to->kind == EXT4) {
		must(fdatasync(fd), "fdatasync");
		posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	}
}

/* A socket's bytes may be on their way, so only the others must move at once. */
static bool take_turn(struct leg *leg)
{
	off_t waiting = count_waiting(leg);
	bool sockets = is_socket(leg->from) || is_socket(leg->to);
	bool has_room = !is_pipe(leg->to) || is_ready(leg->to, 1);
	bool was_full = is_pipe(leg->from) && !is_ready(leg->from, 1);
	bool was_idle = is_socket(leg->to) && !count_waiting(leg + 1), wakes;
	ssize_t result;

	if (leg->from->bytes && !waiting)
		return false;
	has_edge(leg->to, 0, 0);
	has_edge(leg->from, 1, 0);
	signalled[0] = false;
	signalled[1] = false;
	result = take_step(leg, draw_size(leg));
	if (result > waiting)
		fault(leg, "a wrong result: only %jd bytes were there", (intmax_t)waiting);
	if (!result && (waiting || !is_file(leg->from)))
		fault(leg, "a wrong result: the stream has not ended");
	if (result < 0 && waiting && has_room && !sockets)
		fault(leg, "a wrong result: there are bytes, and room for them");
	check_pipe(leg, leg);
	check_pipe(leg, leg + 1);
	/* TCP may hold back what it took, while the window is closed or the sender has more. */
	wakes = leg->to->kind <= UNIX || (was_idle && result == waiting);
	check_wake_ups(leg, result > 0 && wakes, was_full && is_ready(leg->from, 1));
	if (!(nrand48(leg->seed) % 16))
		disturb(leg);
	return result > 0;
}

/* A write must not be merged into a page that the pipe was only lent, or that it shares. */
static void write_behind(void)
{
	static char bytes[ROUND_BYTES + FOREIGN_SIZE];
	struct leg *leg = last_leg();
	const int *ends = leg->from->ends;
	ssize_t size = count_waiting(leg);

	if (!size || !is_ready(leg->from, 1))
		return;
	if (write(ends[1], FOREIGN, FOREIGN_SIZE) != FOREIGN_SIZE)
		fault(leg - 1, "a wrong result: a write() behind its bytes was refused");
	if (chain->count > 2)
		take_turn(chain->legs);
	if (read(ends[0], bytes, sizeof(bytes)) != size + FOREIGN_SIZE ||
	    memcmp(bytes + size, FOREIGN, FOREIGN_SIZE))
		fault(leg - 1, "a wrong byte: a write() behind its bytes did not come out whole");
	check_bytes(bytes, leg->moved, size, "a wrong byte");
	/* io_uring can interrupt a write, which is then short. */
	errno = write_all(leg->to->ends[1], stream + leg->moved, size);
	must(-errno, "the sink");
	leg->moved += size;
}

/* What is left in the chain, and what a refused call had taken, must all be let go. */
static void break_pipes(void)
{
	for (struct leg *leg = last_leg(); leg-- > chain->legs;) {
		if (!is_pipe(leg->to) || is_socket(leg->from) || !count_waiting(leg))
			continue;
		close_end(leg->to, 0);
		if (try_call(leg, draw_size(leg)) != -EPIPE)
			fault(leg, "a wrong result: the pipe has no reader");
	}
}

static void await_progress(bool moved, double *since)
{
	if (moved)
		*since = now();
	else if (now() > *since + STUCK_SECONDS)
		report_stuck();
	else
		usleep((now() - *since) * 1e5);
}

void take_turns(void)
{
	off_t end = nrand48(chain->seed) % 3 ? ROUND_BYTES : ROUND_BYTES / 2;
	double since = now();

	chain->offered = ROUND_BYTES;
	chain->written = nrand48(chain->seed) % 3;
	signal(SIGUSR1, note_signal);
	signal(SIGUSR2, note_signal);
	for (struct leg *leg = chain->legs; leg <= last_leg(); leg++) {
		stop_blocking(leg);
		watch(leg->from);
	}
	while (last_leg()->moved < end) {
		struct leg *leg = &chain->legs[nrand48(chain->seed) % chain->count];
		bool moved = take_turn(leg);

		/* A run of turns fills a place, or empties it. */
		while (moved && nrand48(chain->seed) % 3 && take_turn(leg))
			;
		if (leg + 1 == last_leg() && nrand48(chain->seed) % 2)
			write_behind();
		await_progress(moved, &since);
	}
	break_pipes();
}

static void move_plainly(off_t end, const struct leg *final)
{
	double since = now();

	for (struct leg *leg = chain->legs; leg <= last_leg(); leg++)
		stop_blocking(leg);
	while (final->moved < end) {
		bool moved = false;

		chain->offered = MIN(end, final->moved + STEP);
		for (struct leg *leg = chain->legs; leg <= final; leg++)
			moved |= count_waiting(leg) && take_step(leg, count_waiting(leg)) > 0;
		await_progress(moved, &since);
	}
}

/* If the pipe points to the path's own page, a write after the call shows in what is read. */
static bool later_write_shows(void)
{
	struct leg *leg = last_leg();
	struct place *place = leg->from;
	off_t position = leg->moved;
	char first;

	while (!is_file(place) && !place->bytes)
		place--;
	move_plainly(position + PAGE, leg - 1);
	if (place->bytes)
		place->bytes[position] = *FOREIGN;
	else
		must(pwrite(place->ends[1], FOREIGN, 1, position), "pwrite");
	must(read(leg->from->ends[0], &first, 1), "read");
	if (place->bytes)
		place->bytes[position] = stream[position];
	else
		must(pwrite(place->ends[1], stream + position, 1, position), "pwrite");
	return first == *FOREIGN;
}

void measure_share(void)
{
	move_plainly(ROUND_BYTES, last_leg());
	chain->finding.share = chain->hops[0]->lends ? later_write_shows() :
			       (double)count_referenced(last_leg()->to->ends[1]) / ROUND_BYTES;
}

/* Every place is full, so each call takes more than it can keep, and must give the rest back. */
void flood(void)
{
	double since = now();

	chain->offered = LENGTH;
	for (struct leg *leg = chain->legs; leg <= last_leg(); leg++)
		stop_blocking(leg);
	while (last_leg()->moved < LENGTH) {
		bool moved = take_step(last_leg(), STEP) > 0;

		for (struct leg *leg = chain->legs; leg < last_leg(); leg++)
			moved |= count_waiting(leg) && take_step(leg, count_waiting(leg)) > 0;
		await_progress(moved, &since);
	}
}
