// SPDX-License-Identifier: GPL-2.0-only
/* Checking standard input, up to its end, its first wrong byte, or a signal. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "check.h"
#include "lib/cli.h"
#include "lib/clock.h"
#include "lib/io.h"

static volatile sig_atomic_t interrupted;

static void interrupt(int number)
{
	interrupted = true;
}

/* To name a fault, --verify needs the rest, and to see whether the stream runs on. */
static uint64_t count_wanted(const struct checker *checker, const struct check_request *request)
{
	if (request->verify)
		return 2 * request->length + MAX_EXCESS;
	return checker->wrong.count ? 0 : request->length;
}

struct result check_input(const struct check_request *request)
{
	/* An endless input has no other end. A second signal kills. */
	struct sigaction once = { .sa_handler = interrupt, .sa_flags = SA_RESETHAND };
	struct result result = { .expected = request->length, .foreign = true };
	struct pollfd input = { STDIN_FILENO, POLLIN, 0 };
	struct checker checker;
	ssize_t got = 1;

	/* If it were closed, the device would take its number, and be found intact. */
	if (fcntl(STDIN_FILENO, F_GETFL) < 0)
		fail(errno, "standard input");
	/* The writer's cache for any other pattern is its own. */
	open_checker(&checker, request->pattern,
		     is_default_line(request->pattern) && count_slots(STDIN_FILENO));
	if (!request->verify)
		sigaction(SIGINT, &once, NULL);
	poll(&input, 1, request->length ? -1 : 0);
	result.seconds = -now();

	while (got && checker.received < count_wanted(&checker, request) && !interrupted) {
		got = check_some(&checker, STDIN_FILENO,
				 count_wanted(&checker, request) - checker.received);
		if (got < 0 && errno == EAGAIN)
			poll(&input, 1, -1);
		else if (got < 0 && errno != EINTR)
			fail(errno, "standard input");
	}

	result.seconds += now();
	result.received = checker.received;
	result.has_totals = request->verify && !got;
	/* No input at all is what a producer that failed leaves. */
	if (!result.received && request->length == UNKNOWN_LENGTH)
		result.expected = request->pattern.size;
	result.referenced = count_referenced(&checker) ?: UNKNOWN_LENGTH;
	diagnose(&checker, request->telling, &result);
	return result;
}
