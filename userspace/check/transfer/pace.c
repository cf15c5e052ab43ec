// SPDX-License-Identifier: GPL-2.0-only
/*
 * How the trials feed and drain a relay. They wait for what the relay does, and not for a fixed
 * time, so that a busy machine does not change a verdict.
 */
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

#define FAST_POLL_US	200
#define SLOW_POLL_US	10000
/* A relay that retries without sleeping has surely tried at least once after this much CPU time. */
#define SPIN_SECONDS	0.02
/* This outlasts the sleeps that a relay may take between two reads. */
#define OWN_PAUSE_US	150000
#define MAX_STOP_POLLS	10000
#define IDLE_SECONDS	2
/* A relay that sleeps on some bytes for this long is holding them back. TCP_CORK delays by 0.2. */
#define HELD_SECONDS	1
/* This limit applies instead until the first byte comes out, since the relay may be starting up. */
#define FIRST_HELD_SECONDS	2
/* A relay does not spin if it is asleep at this many polls in a row, within WATCH_SECONDS. */
#define ASLEEP_POLLS	15
#define WATCH_SECONDS	1
/* read_slowly() takes this much at a time from a socket, and a page from a pipe. */
#define SLOW_READ_SIZE	(256 << 10)
/* read_at_the_end() keeps the output in this many pipes, of this many pages each. */
#define HELD_PIPES	4
#define HELD_SLOTS	256

/* Waits until the relay has done all that it can: it is asleep, or it has been spinning. */
static void await_idle(const struct transfer *transfer)
{
	struct usage before, after = read_usage();
	double cpu_limit = after.cpu + SPIN_SECONDS;
	bool is_active;

	do {
		uint64_t fed = transfer->input.moved;

		before = after;
		usleep(transfer->external_relay ? SLOW_POLL_US : FAST_POLL_US);
		after = read_usage();
		is_active = before.running || after.running || after.cpu != before.cpu ||
			    fed != transfer->input.moved;
	} while (is_active && after.cpu < cpu_limit && !transfer->stopping);
}

/* A stop makes a blocked write return short, and a blocked read with a timeout give EINTR. */
static void stop_and_continue(const struct transfer *transfer)
{
	signal_descendants(getpid(), SIGSTOP, NULL);
	for (int polls = 0; polls < MAX_STOP_POLLS && read_usage().has_unstopped; polls++)
		usleep(FAST_POLL_US);
	signal_descendants(getpid(), SIGCONT, NULL);
	await_idle(transfer);
}

static void await_empty_input(const struct transfer *transfer)
{
	int fd = transfer->input.fd, unread;
	bool is_pipe = count_slots(fd);

	while (!transfer->stopping) {
		/* If the kernel cannot measure the queue, there is nothing that we can wait for. */
		if (ioctl(fd, is_pipe ? FIONREAD : TIOCOUTQ, &unread) || !unread)
			return;
		usleep(FAST_POLL_US);
	}
}

/* Makes one write(), which does not go past offset @end, and returns its result. */
static ssize_t feed_some(struct transfer *transfer, uint64_t end)
{
	uint64_t fed = transfer->input.moved;
	size_t size = MIN(MAX_BLOCK, end - fed);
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

/* Returns the offset at which the next piece ends. */
static uint64_t end_of_piece(const struct transfer *transfer)
{
	uint64_t fed = transfer->input.moved, size = transfer->pace.piece;

	if (!size)
		return transfer->length;
	/* Some pieces are a byte shorter, so that the cuts fall inside each kind of character. */
	if (fed % 3 == 2)
		size--;
	size = MIN(size, MAX_BLOCK);
	return MIN(fed + size, transfer->length);
}

static void set_input_flags(const struct transfer *transfer, int flags)
{
	if (fcntl(transfer->input.fd, F_SETFL, flags))
		fail(errno, "cannot set the flags of the command's input");
}

void preload(struct transfer *transfer)
{
	int error;

	if (transfer->input.fd < 0)
		return;
	set_input_flags(transfer, O_NONBLOCK);
	error = feed_until(transfer, end_of_piece(transfer));
	if (error && error != EAGAIN)
		fail(error, "cannot send the stream");
	set_input_flags(transfer, 0);
	if (transfer->input.moved == transfer->length) {
		close(transfer->input.fd);
		transfer->input.fd = -1;
	}
}

static void await_next_read(const struct transfer *transfer)
{
	await_empty_input(transfer);
	await_idle(transfer);
	/* An idle relay may be sleeping between two reads, and not inside one. */
	if (transfer->pace.awaits_read) {
		usleep(OWN_PAUSE_US);
		await_idle(transfer);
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
			usleep(SLOW_POLL_US);
	}
	return error ?: feed_until(transfer, transfer->length);
}

/* Waits until all that was fed has come out. Returns false if the relay holds the bytes back. */
static bool await_all_output(const struct transfer *transfer)
{
	const double interval = SLOW_POLL_US / 1e6;
	double idle = 0;

	await_empty_input(transfer);
	while (transfer->output.moved < transfer->input.moved) {
		double limit = transfer->output.moved ? HELD_SECONDS : FIRST_HELD_SECONDS;

		if (idle > limit || transfer->stopping)
			return false;
		usleep(SLOW_POLL_US);
		/* A runnable relay may only be waiting for a CPU, so that time counts a tenth. */
		idle += read_usage().running ? interval / 10 : interval;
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

/*
 * Sets @transfer->spin if the relay is runnable at most polls for a whole WATCH_SECONDS in which it
 * takes no input. We go by its state, because its CPU time depends on how busy the machine is.
 */
static void watch_for_spinning(struct transfer *transfer)
{
	int asleep_in_a_row = 0, running_polls = 0, asleep_polls = 0;
	double start = 0, start_cpu = 0;
	uint64_t fed = UNKNOWN;
	struct usage usage;

	do {
		usleep(SLOW_POLL_US);
		usage = read_usage();
		if (fed != transfer->input.moved) {
			fed = transfer->input.moved;
			start = now();
			start_cpu = usage.cpu;
			running_polls = 0;
			asleep_polls = 0;
		}
		if (usage.running) {
			running_polls++;
			asleep_in_a_row = 0;
		} else {
			asleep_polls++;
			asleep_in_a_row++;
		}
		if (asleep_in_a_row == ASLEEP_POLLS || transfer->stopping)
			return;
	} while (now() < start + WATCH_SECONDS);
	if (running_polls > asleep_polls && usage.cpu > start_cpu + 3 * SPIN_SECONDS)
		transfer->spin = (usage.cpu - start_cpu) / (now() - start);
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
	uint64_t end = checker->received + (is_pipe ? getpagesize() : SLOW_READ_SIZE);
	ssize_t got;

	if (poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, -1) < 0)
		return -1;
	await_idle(transfer);
	if (transfer->pace.stops)
		stop_and_continue(transfer);
	do {
		got = check_some(checker, fd, end - checker->received);
		transfer->output.moved = checker->received;
	} while (got > 0 && !is_pipe && checker->received < MIN(end, transfer->length));
	return got;
}

static bool has_room(int write_end)
{
	struct pollfd file = { .fd = write_end, .events = POLLOUT };

	if (poll(&file, 1, 0) < 0 && errno != EINTR)
		fail(errno, "cannot poll a pipe");
	return file.revents;
}

/*
 * Splices the output into a new pipe, until that is full or the output ends. Returns the pipe's
 * read end, and sets @got to the result of the last splice().
 */
static int hold_output(struct transfer *transfer, ssize_t *got)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		fail(errno, "cannot make a pipe");
	grow_pipe(ends[1], HELD_SLOTS);
	do {
		*got = splice(transfer->output.fd, NULL, ends[1], NULL, MAX_BLOCK, 0);
		if (*got < 0 && errno != EINTR)
			fail(errno, "cannot keep the output by reference");
		if (*got <= 0)
			break;
		transfer->output.moved += *got;
	} while (has_room(ends[1]));
	close(ends[1]);
	return ends[0];
}

/* If the relay writes small buffers, our pipes fill up, and are checked before the end. */
ssize_t read_at_the_end(struct transfer *transfer)
{
	int held[HELD_PIPES], count = 0;
	ssize_t got = 1;

	while (got > 0 && count < HELD_PIPES)
		held[count++] = hold_output(transfer, &got);
	for (int i = 0; i < count; i++) {
		ssize_t checked;

		do {
			checked = check_some(&transfer->checker, held[i], UNKNOWN);
			if (checked < 0 && errno != EINTR)
				fail(errno, "cannot read the stream");
		} while (checked);
		close(held[i]);
	}
	/* The caller needs to know only whether the output has ended. */
	return got ? 1 : 0;
}

ssize_t close_reader_early(struct transfer *transfer)
{
	/*
	 * A relay that took half of its input before it wrote anything has had little chance to
	 * notice that its reader left. We then read nothing, which makes the verdict "skipped".
	 */
	if (transfer->input.moved < transfer->length / 2 &&
	    check_some(&transfer->checker, transfer->output.fd, 1) < 0)
		return -1;
	close(transfer->output.fd);
	return 0;
}
