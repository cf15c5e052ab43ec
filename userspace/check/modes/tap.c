// SPDX-License-Identifier: GPL-2.0-only
/*
 * Passing any stream on by reference, and counting how much of it is still in the device's
 * pages. tee() duplicates the input's buffers to the output, and the originals then go to a sink.
 *
 * A low share tells the user that an earlier stage copies. So a tap gives no share that its own
 * copy may have lowered, and it warns if its own copy lowers the share of a later tap.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "check/report/report.h"
#include "check/request.h"
#include "check/transfer/descendants.h"
#include "check/verify/checker.h"
#include "check/verify/self_test.h"
#include "lib/cli.h"
#include "lib/command.h"
#include "lib/device.h"
#include "lib/io.h"
#include "stream/nap.h"

#define MAX_CALL_BYTES		(1 << 30)
#define OWN_SLOTS	256
/* The writer may enlarge its pipe, so ours is compared with it after this many calls. */
#define CALLS_PER_CHECK	16

struct tap {
	int from, to;			/* the two pipes of the tee() */
	/*
	 * tee() needs two pipes, so we put a pipe of our own in place of a standard stream that is
	 * not one. These are the other ends of such pipes, or else -1.
	 */
	int input_staging, output_staging;
	int sink;			/* the driver's, or else /dev/null */
	const char *unknown_because;	/* or NULL if the sink's count can be trusted */
	/* Which of the three moves fell back to read() and write(). */
	bool copied_input, copied_to_sink, copied_output;
	uint64_t passed;
	struct nap nap;
};

static volatile sig_atomic_t caught_signal;

static void record_signal(int number)
{
	caught_signal = number;
}

/* These signals are caught so that the report is still printed. An ignored one stays ignored. */
static void catch_fatal_signals(void)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM };
	struct sigaction once = { .sa_handler = record_signal, .sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		struct sigaction inherited;

		if (sigaction(numbers[i], NULL, &inherited))
			fail(errno, "cannot read the action of signal %d", numbers[i]);
		if (inherited.sa_handler == SIG_IGN)
			continue;
		if (sigaction(numbers[i], &once, NULL))
			fail(errno, "cannot catch signal %d", numbers[i]);
	}
}

/* Returns the events of @fd, or 0 after the timeout or a signal. */
static int poll_one(int fd, short events, int timeout_ms)
{
	struct pollfd file = { .fd = fd, .events = events };

	if (poll(&file, 1, timeout_ms) < 0 && errno != EINTR)
		fail(errno, "cannot wait for the stream");
	return file.revents;
}

/* Returns whether to repeat a call that has just failed. After EAGAIN, it waits for both ends. */
static bool should_retry(int from, int to)
{
	if (errno != EAGAIN && errno != EINTR)
		return false;
	if (errno == EAGAIN && poll_one(from, POLLIN, -1))
		poll_one(to, POLLOUT, -1);
	return !caught_signal;
}

/*
 * Moves at most @size bytes, and returns as splice() does. One of the two ends must be a pipe. If
 * splice() is refused, this copies the bytes instead, and sets @copied.
 */
static ssize_t splice_or_copy(int from, int to, size_t size, bool *copied)
{
	char bytes[PIPE_BUF];
	ssize_t moved;

	do {
		moved = splice(from, NULL, to, NULL, size, 0);
		if (moved >= 0 || !is_refusal(errno))
			continue;
		moved = read(from, bytes, MIN(size, sizeof(bytes)));
		if (moved > 0) {
			*copied = true;
			errno = write_all(to, bytes, moved);
			return errno ? -1 : moved;
		}
	} while (moved < 0 && should_retry(from, to));
	return moved;
}

static bool move_all(int from, int to, size_t size, bool *copied)
{
	for (ssize_t moved; size; size -= moved) {
		moved = splice_or_copy(from, to, size, copied);
		if (moved <= 0)
			return false;
	}
	return true;
}

/*
 * Returns as tee() does. Some kernels return 0 when another writer shares the output, so 0 is
 * believed only if the input is also empty and closed.
 */
static ssize_t tee_some(const struct tap *tap)
{
	for (;;) {
		ssize_t size = tee(tap->from, tap->to, MAX_CALL_BYTES, 0);
		int events;

		if (size > 0)
			return size;
		if (size < 0) {
			if (!should_retry(tap->from, tap->to))
				return -1;
			continue;
		}
		events = poll_one(tap->from, POLLIN, 0);
		if (events && !(events & POLLIN))
			return 0;
	}
}

/* If the output is full, a short sleep lets its reader make room for a larger batch. */
static void nap_if_output_is_full(struct tap *tap)
{
	int queued;

	if (poll_one(tap->to, POLLOUT, 0))
		return;
	/* The nap is only for speed, so it is left out if the pipe cannot be measured. */
	if (ioctl(tap->to, FIONREAD, &queued) == 0)
		nap(&tap->nap, tap->passed, queued);
}

/* Returns how many bytes it passed on, 0 at the end, or -1. */
static ssize_t pass_some(struct tap *tap)
{
	ssize_t size;

	if (tap->input_staging >= 0 && !poll_one(tap->from, POLLIN, 0)) {
		size = splice_or_copy(STDIN_FILENO, tap->input_staging, MAX_CALL_BYTES,
				      &tap->copied_input);
		if (size <= 0)
			return size;
	}
	nap_if_output_is_full(tap);
	size = tee_some(tap);
	if (size <= 0)
		return size;
	if (!move_all(tap->from, tap->sink, size, &tap->copied_to_sink))
		return -1;
	tap->passed += size;
	if (tap->output_staging < 0)
		return size;
	if (!move_all(tap->output_staging, STDOUT_FILENO, size, &tap->copied_output))
		return -1;
	return size;
}

static void make_own_pipe(int *read_end, int *write_end)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		fail(errno, "cannot make a pipe");
	grow_pipe(ends[1], OWN_SLOTS);
	*read_end = ends[0];
	*write_end = ends[1];
}

/*
 * Returns the driver's sink, or -1. Sets @unknown_because if it cannot give a share. Where tee()
 * copies, our own count is right, but we cannot tell the copy of an earlier tap from that of a
 * stage.
 */
static int open_counting_sink(const char **unknown_because)
{
	int device = open_yesdev(&(struct yesdev_config){});
	int sink;

	if (device < 0) {
		if (is_module_missing(errno))
			*unknown_because = "the module is not loaded";
		else
			*unknown_because = explain_error("open " YESDEV_PATH);
		return -1;
	}
	sink = ioctl(device, YESDEV_OPEN_SINK, YESDEV_SINK_ANY);
	if (sink >= 0)
		*unknown_because = run_self_test();
	else if (errno == ENOTTY || errno == EINVAL)
		*unknown_because = "the module is too old";
	else
		*unknown_because = explain_error("open the sink of " YESDEV_PATH);
	close(device);
	return sink;
}

static struct tap open_tap(void)
{
	struct tap tap = { .from = STDIN_FILENO, .to = STDOUT_FILENO,
			   .input_staging = -1, .output_staging = -1 };

	if (fcntl(STDIN_FILENO, F_GETFL) < 0)
		fail(errno, "standard input");
	if (!count_slots(STDIN_FILENO))
		make_own_pipe(&tap.from, &tap.input_staging);
	if (!count_slots(STDOUT_FILENO))
		make_own_pipe(&tap.output_staging, &tap.to);
	tap.sink = open_counting_sink(&tap.unknown_because);
	if (tap.sink < 0)
		tap.sink = open_null();
	return tap;
}

/* Returns NULL if @referenced, the sink's count, is a true measure of the input. */
static const char *why_share_is_unknown(const struct tap *tap, uint64_t referenced)
{
	if (tap->unknown_because)
		return tap->unknown_because;
	if (tap->copied_input || tap->copied_to_sink)
		return SPLICE_REFUSED;
	if (referenced == UNKNOWN)
		return NO_COUNT;
	return NULL;
}

static void report(const struct tap *tap, const char *name)
{
	uint64_t referenced = read_sink_count(tap->sink);
	const char *unknown_because = why_share_is_unknown(tap, referenced);

	/* One write keeps the line whole among those of other taps. */
	setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
	fprintf(stderr, "%s: ", *name ? name : "tap");
	print_amount(stderr, tap->passed);
	if (unknown_because)
		fprintf(stderr, ", share by reference unknown: %s", unknown_because);
	else
		print_share(stderr, referenced, tap->passed, "by reference from " YESDEV_PATH);
	if (tap->copied_input || tap->copied_output)
		fputs("; this tap copied the stream, so ignore the shares of later taps", stderr);
	fputc('\n', stderr);
}

void run_tap(const char *name)
{
	struct tap tap = open_tap();
	ssize_t size = 1;
	int error;

	catch_fatal_signals();
	for (unsigned int calls = 0; size > 0 && !caught_signal; calls++) {
		/* Give the next stage as large a pipe as it would have had without us. */
		if (calls % CALLS_PER_CHECK == 0 && tap.input_staging < 0)
			grow_pipe(tap.to, count_slots(tap.from));
		size = pass_some(&tap);
	}
	error = errno;
	report(&tap, name);
	if (caught_signal)
		end_like(caught_signal);
	if (size < 0)
		fail(error, "cannot pass the stream on");
}
