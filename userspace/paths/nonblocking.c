// SPDX-License-Identifier: GPL-2.0-only
/*
 * The strategy in which one thread makes every call, and none blocks. That thread always knows what
 * each endpoint holds, so it can check each call's count, readiness events and signals exactly.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "calls.h"
#include "endpoints.h"
#include "failures.h"
#include "lib/clock.h"
#include "lib/io.h"
#include "strategies.h"

#define FOREIGN_SIZE	((ssize_t)sizeof(FOREIGN) - 1)
/* F_SETSIG replaces SIGIO with these, so that the two ends of a pipe can be told apart. */
#define READER_SIGNAL	SIGUSR1
#define WRITER_SIGNAL	SIGUSR2

/* Each end of each pollable endpoint has an edge-triggered epoll instance of its own. */
static int epolls[MAX_STEPS + 1][2];

static volatile sig_atomic_t reader_signalled, writer_signalled;

static void note_signal(int number)
{
	if (number == READER_SIGNAL)
		reader_signalled = true;
	else
		writer_signalled = true;
}

static void catch_signal(int number)
{
	if (signal(number, note_signal) == SIG_ERR)
		check_error(errno, "signal");
}

static int *epoll_of(const struct endpoint *endpoint, enum end end)
{
	return &epolls[endpoint - chain->endpoints][end];
}

static void watch_end(const struct endpoint *endpoint, enum end end)
{
	int epoll = set_up(epoll_create1(0), "make an epoll instance");

	add_to_epoll(epoll, endpoint, end);
	*epoll_of(endpoint, end) = epoll;
}

static void request_signal(int fd, int number)
{
	int flags = must(fcntl(fd, F_GETFL), "F_GETFL");

	must(fcntl(fd, F_SETOWN, getpid()), "F_SETOWN");
	must(fcntl(fd, F_SETSIG, number), "F_SETSIG");
	must(fcntl(fd, F_SETFL, flags | O_ASYNC), "F_SETFL");
}

static void watch_endpoint(const struct endpoint *endpoint)
{
	if (is_pollable(endpoint)) {
		watch_end(endpoint, READ_END);
		watch_end(endpoint, WRITE_END);
	}
	if (is_pipe(endpoint)) {
		request_signal(endpoint->ends[READ_END], READER_SIGNAL);
		request_signal(endpoint->ends[WRITE_END], WRITER_SIGNAL);
	}
}

/* Returns whether epoll reports an event within @seconds. That consumes the event. */
static bool take_event(const struct endpoint *endpoint, enum end end, int seconds)
{
	int epoll = *epoll_of(endpoint, end);
	struct epoll_event event;
	int count;

	if (!is_pollable(endpoint))
		return false;
	count = TEMP_FAILURE_RETRY(epoll_wait(epoll, &event, 1, seconds * 1000));
	return must(count, "epoll_wait") > 0;
}

static void clear_notifications(const struct transfer_step *step)
{
	take_event(step->to, READ_END, 0);
	take_event(step->from, WRITE_END, 0);
	reader_signalled = false;
	writer_signalled = false;
}

static bool is_ready(int fd, short event)
{
	struct pollfd file = { .fd = fd, .events = event };

	must(TEMP_FAILURE_RETRY(poll(&file, 1, 0)), "poll");
	return file.revents & event;
}

static bool is_readable(const struct endpoint *endpoint)
{
	return is_ready(endpoint->ends[READ_END], POLLIN);
}

static bool is_writable(const struct endpoint *endpoint)
{
	return is_ready(endpoint->ends[WRITE_END], POLLOUT);
}

/* After a call of @step, FIONREAD and poll() must agree that @pipe holds @expected bytes. */
static void check_pipe(const struct transfer_step *step, const struct endpoint *pipe,
		       off_t expected)
{
	bool poll_agrees;
	int count;

	must(ioctl(pipe->ends[READ_END], FIONREAD, &count), "FIONREAD");
	if (count != expected)
		fail_round(step, "a wrong result: its %s then holds %d bytes, and not %jd",
			   pipe == step->from ? "input" : "output", count, (intmax_t)expected);
	if (count > 0)
		poll_agrees = is_readable(pipe);
	else
		poll_agrees = !is_readable(pipe) && is_writable(pipe);
	if (!poll_agrees)
		fail_round(step, "a wrong result: poll() then misjudges a pipe of %d bytes", count);
}

static void check_reader_was_woken(const struct transfer_step *step)
{
	if (!take_event(step->to, READ_END, STUCK_SECONDS))
		fail_round(step, "a lost wake-up: epoll did not tell the reader");
	if (is_pipe(step->to) && !reader_signalled)
		fail_round(step, "a lost wake-up: no SIGIO came");
}

static void check_writer_was_woken(const struct transfer_step *step)
{
	if (!take_event(step->from, WRITE_END, 0))
		fail_round(step, "a lost wake-up: epoll did not tell the writer");
	if (!writer_signalled)
		fail_round(step, "a lost wake-up: no SIGIO came");
}

/* The kernel must move the pipe's buffers to a new ring. EBUSY means that they do not fit. */
static void resize_output_pipe(struct transfer_step *step)
{
	int pages = 1 << (nrand48(step->seed) % 7);

	if (fcntl(output_of(step), F_SETPIPE_SZ, pages * PAGE) < 0 && errno != EBUSY)
		check_error(errno, "F_SETPIPE_SZ");
}

/* The file's bytes must then come back from the disk. */
static void drop_page_cache(int file)
{
	int error;

	must(fdatasync(file), "fdatasync");
	error = posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
	/* A kernel may be configured without this call. */
	if (error != ENOSYS)
		check_error(error, "posix_fadvise");
}

static void disturb_output(struct transfer_step *step)
{
	if (is_pipe(step->to))
		resize_output_pipe(step);
	else if (step->to->kind == EXT4)
		drop_page_cache(output_of(step));
}

/* What is known just before a call. */
struct state_before {
	off_t waiting;		/* bytes in the input */
	bool input_full;	/* the input is a pipe with no room */
	bool output_full;	/* the output is a pipe with no room */
	bool output_idle;	/* the output is a socket that holds no bytes */
};

static void check_result(const struct transfer_step *step, struct state_before before,
			 ssize_t result)
{
	/* A socket's bytes may still be in transit, so a call that uses one may give EAGAIN. */
	bool uses_socket = is_socket(step->from) || is_socket(step->to);
	bool must_move = before.waiting && !before.output_full && !uses_socket;
	bool at_end_of_file = is_file(step->from) && !before.waiting;

	if (result > before.waiting)
		fail_round(step, "a wrong result: only %jd bytes were there",
			   (intmax_t)before.waiting);
	if (result == 0 && !at_end_of_file)
		fail_round(step, "a wrong result: the stream has not ended");
	if (result < 0 && must_move)
		fail_round(step, "a wrong result: there are bytes, and room for them");
}

static bool must_wake_reader(const struct transfer_step *step, struct state_before before,
			     ssize_t result)
{
	if (result <= 0)
		return false;
	/* TCP may hold back what it took, while the window is closed or the sender has more. */
	if (is_tcp(step->to))
		return before.output_idle && result == before.waiting;
	return is_pollable(step->to);
}

/* Makes one call of a random size, and checks all its effects. Returns whether any bytes moved. */
static bool make_checked_call(struct transfer_step *step)
{
	struct state_before before = {
		.waiting = count_waiting(step),
		.input_full = is_pipe(step->from) && !is_writable(step->from),
		.output_full = is_pipe(step->to) && !is_writable(step->to),
		.output_idle = is_socket(step->to) && !count_waiting(step + 1),
	};
	ssize_t result;

	/* Memory and the device would give bytes even though none wait. */
	if (step->from->bytes && !before.waiting)
		return false;
	clear_notifications(step);
	result = transfer(step, random_call_size(step));

	check_result(step, before, result);
	if (is_pipe(step->from))
		check_pipe(step, step->from, count_waiting(step));
	if (is_pipe(step->to))
		check_pipe(step, step->to, count_waiting(step + 1));
	if (must_wake_reader(step, before, result))
		check_reader_was_woken(step);
	if (before.input_full && is_writable(step->from))
		check_writer_was_woken(step);

	if (nrand48(step->seed) % 16 == 0)
		disturb_output(step);
	return result > 0;
}

/*
 * Appends foreign bytes to the last pipe with write(), and then empties the pipe with read(). The
 * kernel must not merge that write into a page which the pipe shares with anything else.
 */
static void check_appending_write(void)
{
	static char bytes[ROUND_BYTES + FOREIGN_SIZE];
	struct transfer_step *step = last_step();
	const int *ends = step->from->ends;
	ssize_t size = count_waiting(step);
	ssize_t got;

	if (!size || !is_writable(step->from))
		return;
	if (write(ends[WRITE_END], FOREIGN, FOREIGN_SIZE) != FOREIGN_SIZE)
		fail_round(step - 1, "a wrong result: a write() behind its bytes was refused");
	/* If the first pipe shares that page too, a write there may overwrite the foreign bytes. */
	if (chain->step_count > 2)
		make_checked_call(first_step());
	got = read(ends[READ_END], bytes, sizeof(bytes));
	if (got != size + FOREIGN_SIZE || memcmp(bytes + size, FOREIGN, FOREIGN_SIZE))
		fail_round(step - 1,
			   "a wrong byte: a write() behind its bytes did not come out whole");
	check_bytes(bytes, step->moved, size, "a wrong byte");

	/* The sink must still get these bytes. io_uring can interrupt a write, and cut it short. */
	check_error(write_all(output_of(step), stream + step->moved, size), "the sink");
	step->moved += size;
}

/*
 * A call into a pipe that has no reader must give EPIPE. The leak check that follows the strategy
 * then shows whether the refused call released the pages that it had taken.
 */
static void check_broken_pipes(void)
{
	for (int i = chain->step_count - 2; i >= 0; i--) {
		struct transfer_step *step = &chain->steps[i];

		if (!is_pipe(step->to) || is_socket(step->from) || !count_waiting(step))
			continue;
		close_end(step->to, READ_END);
		if (try_call(step, random_call_size(step)) != -EPIPE)
			fail_round(step, "a wrong result: the pipe has no reader");
	}
}

/* Repeats a call a random number of times, which tends to fill its output or empty its input. */
static bool make_series_of_calls(struct transfer_step *step)
{
	if (!make_checked_call(step))
		return false;
	while (nrand48(chain->seed) % 3 != 0) {
		if (!make_checked_call(step))
			break;
	}
	return true;
}

void test_nonblocking(void)
{
	/* One round in three stops halfway, so that bytes are left in the chain when it closes. */
	off_t end = nrand48(chain->seed) % 3 == 0 ? ROUND_BYTES / 2 : ROUND_BYTES;
	double last_progress = now();

	chain->offered = ROUND_BYTES;
	chain->writes = nrand48(chain->seed) % WRITE_FREQUENCIES;
	catch_signal(READER_SIGNAL);
	catch_signal(WRITER_SIGNAL);
	for (struct transfer_step *step = first_step(); step <= last_step(); step++) {
		make_nonblocking(step);
		watch_endpoint(step->from);
	}
	while (last_step()->moved < end) {
		int index = nrand48(chain->seed) % chain->step_count;
		struct transfer_step *step = &chain->steps[index];
		bool moved = make_series_of_calls(step);

		if (step + 1 == last_step() && nrand48(chain->seed) % 2)
			check_appending_write();
		await_progress(moved, &last_progress);
	}
	check_broken_pipes();
}
