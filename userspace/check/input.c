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

static volatile sig_atomic_t interrupted;

static void interrupt(int number)
{
	interrupted = true;
}

void check_input(struct checker *checker, const struct check_request *request,
		 struct result *result)
{
	/* An endless input has no other end. A second signal kills. */
	struct sigaction once = { .sa_handler = interrupt, .sa_flags = SA_RESETHAND };
	double start = now();
	ssize_t got = 1;

	/* If it were closed, the device would take its number, and be found intact. */
	if (fcntl(STDIN_FILENO, F_GETFL) < 0)
		fail(errno, "standard input");
	open_checker(checker, request->pattern);
	sigaction(SIGINT, &once, NULL);

	while (got && checker->received < request->length && !checker->wrong.count &&
	       !interrupted) {
		got = check_some(checker, STDIN_FILENO, request->length - checker->received);
		if (got < 0 && errno == EAGAIN)
			poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, -1);
		else if (got < 0 && errno != EINTR)
			fail(errno, "standard input");
	}

	result->seconds = now() - start;
	result->received = checker->received;
	result->expected = request->length;
	/* No input at all is what a producer that failed leaves. */
	if (!result->received && request->length == UNKNOWN)
		result->expected = request->pattern.size;
	/* The writer's cache for any other pattern is its own, and would pass for a copy. */
	result->referenced = is_default_line(request->pattern) ? count_referenced(checker) :
								 UNKNOWN;
}
