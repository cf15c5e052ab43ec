// SPDX-License-Identifier: GPL-2.0-only
/*
 * Passing any stream on by reference, and counting how much of it still lies in the device's
 * pages. tee() gives the output its references, and the same buffers then go to a sink.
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

#include "checker.h"
#include "descendants.h"
#include "lib/cli.h"
#include "lib/command.h"
#include "lib/device.h"
#include "lib/io.h"
#include "report.h"
#include "request.h"
#include "self_test.h"
#include "stream/nap.h"

#define ALL		(1 << 30)
#define OWN_SLOTS	256
/* The writer may enlarge its pipe, so ours is compared with it after this many calls. */
#define CALLS_PER_CHECK	16

struct tap {
	int from, to;			/* the two pipes of the tee() */
	int loading, staged;		/* their other ends if they are our own, or else -1 */
	int sink;
	const char *unknown_because;	/* or NULL if the sink's count can be trusted */
	/* Which of the three moves fell back to read() and write(). */
	bool copied_input, copied_to_sink, copied_output;
	uint64_t passed;
	struct nap nap;
};

static volatile sig_atomic_t ending_signal;

static void end_soon(int number)
{
	ending_signal = number;
}

static void catch_endings(void)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM };
	struct sigaction once = { .sa_handler = end_soon, .sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (signal(numbers[i], SIG_IGN) != SIG_IGN)
			sigaction(numbers[i], &once, NULL);
}

/* Returns whether to try again after a call that failed. */
static bool recovers(int from, int to)
{
	if (errno != EAGAIN)
		return errno == EINTR && !ending_signal;
	if (poll(&(struct pollfd){ from, POLLIN, 0 }, 1, -1) > 0)
		poll(&(struct pollfd){ to, POLLOUT, 0 }, 1, -1);
	return !ending_signal;
}

/*
 * One of the two is a pipe. This returns as splice() does. If that call is refused, it copies the
 * bytes instead, and sets @copied.
 */
static ssize_t move(int from, int to, size_t size, bool *copied)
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
	} while (moved < 0 && recovers(from, to));
	return moved;
}

static bool move_all(int from, int to, size_t size, bool *copied)
{
	for (ssize_t moved; size; size -= moved) {
		moved = move(from, to, size, copied);
		if (moved <= 0)
			return false;
	}
	return true;
}

/* Some kernels return 0 when another writer shares the output, so the input is asked too. */
static ssize_t tee_some(const struct tap *tap)
{
	struct pollfd input = { tap->from, POLLIN, 0 };
	ssize_t size;

	do
		size = tee(tap->from, tap->to, ALL, 0);
	while (size < 0 ? recovers(tap->from, tap->to) :
	       !size && (poll(&input, 1, 0) <= 0 || input.revents & POLLIN));
	return size;
}

/* Returns how many bytes it passed on, 0 at the end, or -1. */
static ssize_t pass_some(struct tap *tap)
{
	ssize_t size;
	int queued;

	if (tap->loading >= 0 && poll(&(struct pollfd){ tap->from, POLLIN, 0 }, 1, 0) < 1) {
		size = move(STDIN_FILENO, tap->loading, ALL, &tap->copied_input);
		if (size <= 0)
			return size;
	}
	if (!poll(&(struct pollfd){ tap->to, POLLOUT, 0 }, 1, 0) &&
	    !ioctl(tap->to, FIONREAD, &queued))
		nap(&tap->nap, tap->passed, queued);
	size = tee_some(tap);
	if (size <= 0)
		return size;
	if (!move_all(tap->from, tap->sink, size, &tap->copied_to_sink))
		return -1;
	tap->passed += size;
	if (tap->staged >= 0 && !move_all(tap->staged, STDOUT_FILENO, size, &tap->copied_output))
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
		*unknown_because = is_module_missing(errno) ? "the module is not loaded" :
							      explain_error("open " YESDEV_PATH);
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
	struct tap tap = { .from = STDIN_FILENO, .to = STDOUT_FILENO, .loading = -1, .staged = -1 };

	if (fcntl(STDIN_FILENO, F_GETFL) < 0)
		fail(errno, "standard input");
	if (!count_slots(STDIN_FILENO))
		make_own_pipe(&tap.from, &tap.loading);
	if (!count_slots(STDOUT_FILENO))
		make_own_pipe(&tap.staged, &tap.to);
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

	catch_endings();
	for (unsigned int calls = 0; size > 0 && !ending_signal; calls++) {
		/* The next stage gets the pipe that it would have had without us. */
		if (calls % CALLS_PER_CHECK == 0 && tap.loading < 0)
			grow_pipe(tap.to, count_slots(tap.from));
		size = pass_some(&tap);
	}
	error = errno;
	report(&tap, name);
	if (ending_signal)
		end_like(ending_signal);
	if (size < 0)
		fail(error, "cannot pass the stream on");
}
