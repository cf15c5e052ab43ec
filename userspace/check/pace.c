// SPDX-License-Identifier: GPL-2.0-only
/* How the trials feed and read. They wait for what the relay does, and not for a clock. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/cli.h"
#include "lib/clock.h"
#include "lib/io.h"
#include "lib/processes.h"
#include "pace.h"

#define LOOK_US		200
#define BLIND_LOOK_US	10000
/* A relay that tries again without sleeping has surely tried, after this much CPU time. */
#define SPIN_SECONDS	0.02
#define OWN_PAUSE_US	150000
#define STOP_LOOKS	10000
#define IDLE_SECONDS	2
/* Bytes that a sleeping relay has kept for this long are held. The kernel's own delay is 0.2. */
#define HELD_SECONDS	1
/* A relay that spins is never seen asleep this many times running, in so many seconds. */
#define ASLEEP_LOOKS	15
#define WATCH_SECONDS	1
#define SLOW_START	2
#define SOCKET_SIP	(256 << 10)
#define HELD_PIPES	4
#define HELD_SLOTS	256

/* Waits until the relay has done all that it can. */
static void settle(const struct transfer *transfer)
{
	struct usage before, after = read_usage();
	double limit = after.cpu + SPIN_SECONDS;
	uint64_t fed;

	do {
		before = after;
		fed = transfer->input.moved;
		usleep(transfer->blind ? BLIND_LOOK_US : LOOK_US);
		after = read_usage();
	} while (!transfer->stopping && after.cpu < limit &&
		 (before.running || after.running || after.cpu != before.cpu ||
		  fed != transfer->input.moved));
}

static void stop_and_continue(const struct transfer *transfer)
{
	signal_descendants(getpid(), SIGSTOP, NULL);
	for (int looks = 0; looks < STOP_LOOKS && read_usage().unstopped; looks++)
		usleep(LOOK_US);
	signal_descendants(getpid(), SIGCONT, NULL);
	settle(transfer);
}

static void await_empty_input(const struct transfer *transfer)
{
	int fd = transfer->input.fd, unread;

	while (!ioctl(fd, count_slots(fd) ? FIONREAD : TIOCOUTQ, &unread) && unread &&
	       !transfer->stopping)
		usleep(LOOK_US);
}

/* Feeds up to byte @end at most, and returns as write() does. */
static ssize_t feed_some(struct transfer *transfer, uint64_t end)
{
	uint64_t fed = transfer->input.moved;
	size_t size = MIN(SPAN, end - fed);
	struct scratch scratch;
	const char *bytes = content_at(&transfer->checker.content, fed, size, &scratch);
	ssize_t written = write(transfer->input.fd, bytes, size);

	transfer->input.moved += MAX(written, 0);
	return written;
}

static int feed_until(struct transfer *transfer, uint64_t end)
{
	while (transfer->input.moved < end && !transfer->stopping)
		if (feed_some(transfer, end) < 0 && errno != EINTR)
			return errno;
	return 0;
}

/* Pieces differ in size, so that they split each kind of character. */
static uint64_t end_of_piece(const struct transfer *transfer)
{
	uint64_t fed = transfer->input.moved, piece = transfer->pace.piece;

	return piece ? MIN(fed + MIN(piece - fed % 3 / 2, SPAN), transfer->length) :
		       transfer->length;
}

void preload(struct transfer *transfer)
{
	if (transfer->input.fd < 0)
		return;
	fcntl(transfer->input.fd, F_SETFL, O_NONBLOCK);
	feed_until(transfer, end_of_piece(transfer));
	fcntl(transfer->input.fd, F_SETFL, 0);
	if (transfer->input.moved == transfer->length) {
		close(transfer->input.fd);
		transfer->input.fd = -1;
	}
}

static void await_next_read(const struct transfer *transfer)
{
	await_empty_input(transfer);
	settle(transfer);
	/* Otherwise it might be in a pause of its own. */
	if (transfer->pace.awaits_read) {
		usleep(OWN_PAUSE_US);
		settle(transfer);
	}
	if (transfer->pace.stops)
		stop_and_continue(transfer);
}

int feed_in_pieces(struct transfer *transfer)
{
	int error = 0;

	while (!error) {
		if (transfer->pace.piece && transfer->input.moved)
			await_next_read(transfer);
		if (transfer->input.moved == transfer->length || transfer->stopping)
			break;
		error = feed_until(transfer, end_of_piece(transfer));
	}
	return error;
}

int feed_with_a_pause(struct transfer *transfer)
{
	int error = feed_until(transfer, transfer->length / 2);

	if (!error && !transfer->is_reply) {
		await_next_read(transfer);
		for (double end = now() + IDLE_SECONDS; now() < end && !transfer->stopping;)
			usleep(BLIND_LOOK_US);
	}
	return error ?: feed_until(transfer, transfer->length);
}

/* Returns false if the relay holds the bytes back. */
static bool await_all_output(const struct transfer *transfer)
{
	double idle = 0;

	await_empty_input(transfer);
	while (transfer->output.moved < transfer->input.moved) {
		if (idle > (transfer->output.moved ? 1 : SLOW_START) * HELD_SECONDS ||
		    transfer->stopping)
			return false;
		usleep(BLIND_LOOK_US);
		idle += read_usage().running ? BLIND_LOOK_US / 1e7 : BLIND_LOOK_US / 1e6;
	}
	return true;
}

/* The shortest trip counts, since a slow start or a busy machine lengthens the others. */
int feed_in_round_trips(struct transfer *transfer)
{
	double shortest = INFINITY;
	int error = 0;

	while (!error && transfer->input.moved < transfer->length) {
		double start = now();

		error = feed_until(transfer, transfer->input.moved + transfer->pace.piece);
		if (!await_all_output(transfer)) {
			shortest = INFINITY;
			break;
		}
		shortest = MIN(shortest, transfer->last_output - start);
	}
	transfer->round_trip = shortest;
	return error ?: feed_until(transfer, transfer->length);
}

/* Whether it can run does not depend on how busy the machine is, as its CPU time does. */
static void watch_for_spinning(struct transfer *transfer)
{
	double start = 0, cpu = 0;
	int asleep = 0, balance = 0;
	struct usage usage;

	for (uint64_t fed = UNKNOWN; !start || now() < start + WATCH_SECONDS;) {
		usleep(BLIND_LOOK_US);
		usage = read_usage();
		if (fed != transfer->input.moved) {
			fed = transfer->input.moved;
			start = now();
			cpu = usage.cpu;
			balance = 0;
		}
		balance += usage.running ? 1 : -1;
		asleep = usage.running ? 0 : asleep + 1;
		if (asleep == ASLEEP_LOOKS || transfer->stopping)
			return;
	}
	if (balance > 0 && usage.cpu > cpu + 3 * SPIN_SECONDS)
		transfer->spin = (usage.cpu - cpu) / (now() - start);
}

int feed_and_watch(struct transfer *transfer)
{
	int error = feed_until(transfer, transfer->length / 2);

	await_empty_input(transfer);
	watch_for_spinning(transfer);
	return error ?: feed_until(transfer, transfer->length);
}

ssize_t watch_and_read(struct transfer *transfer)
{
	if (!transfer->watched)
		watch_for_spinning(transfer);
	transfer->watched = true;
	return read_at_full_speed(transfer);
}

ssize_t read_slowly(struct transfer *transfer)
{
	struct checker *checker = &transfer->checker;
	int fd = transfer->output.fd;
	bool is_pipe = count_slots(fd);
	uint64_t end = checker->received + (is_pipe ? getpagesize() : SOCKET_SIP);
	ssize_t got;

	if (poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, -1) < 0)
		return -1;
	settle(transfer);
	if (transfer->pace.stops)
		stop_and_continue(transfer);
	do {
		got = check_some(checker, fd, end - checker->received);
		transfer->output.moved = checker->received;
	} while (got > 0 && !is_pipe && checker->received < MIN(end, transfer->length));
	return got;
}

/* Returns the read end of a pipe that is full of the output, or has its end; and sets @got. */
static int hold(struct transfer *transfer, ssize_t *got)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		fail(errno, "cannot make a pipe");
	grow_pipe(ends[1], HELD_SLOTS);
	do {
		*got = splice(transfer->output.fd, NULL, ends[1], NULL, SPAN, 0);
		transfer->output.moved += MAX(*got, 0);
	} while (*got > 0 && poll(&(struct pollfd){ ends[1], POLLOUT, 0 }, 1, 0) > 0);
	close(ends[1]);
	return ends[0];
}

/* If the buffers are small, our pipes fill up and are read sooner. */
ssize_t read_at_the_end(struct transfer *transfer)
{
	int held[HELD_PIPES], count = 0;
	ssize_t got = 1;

	while (got > 0 && count < HELD_PIPES)
		held[count++] = hold(transfer, &got);
	for (int i = 0; i < count; i++) {
		while (check_some(&transfer->checker, held[i], UNKNOWN))
			;
		close(held[i]);
	}
	return !!got;
}

ssize_t leave_early(struct transfer *transfer)
{
	/* A relay that holds its input has no chance to notice. */
	if (transfer->input.moved < transfer->length / 2)
		check_some(&transfer->checker, transfer->output.fd, 1);
	close(transfer->output.fd);
	return 0;
}
