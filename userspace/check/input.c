// SPDX-License-Identifier: GPL-2.0-only
/* Checking standard input, up to its end, its first wrong byte, or a signal. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "checker.h"
#include "lib/cli.h"
#include "lib/clock.h"
#include "lib/io.h"
#include "request.h"
#include "storage.h"

/* Bytes far past the stream's end are only counted, and only for this long: there may be no end. */
#define COUNT_SECONDS	3

static volatile sig_atomic_t interrupted;

static void interrupt(int number)
{
	interrupted = true;
}

/* To name a fault, --verify needs the rest, and to see whether the stream runs on. */
static uint64_t count_wanted(const struct checker *checker, const struct check_request *request,
			     bool is_disk)
{
	if (request->verify)
		return is_disk ? request->length : 2 * request->length + MAX_EXCESS;
	return checker->wrong.count ? 0 : request->length;
}

static void take_result(ssize_t got)
{
	if (got < 0 && errno == EAGAIN)
		poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, -1);
	else if (got < 0 && errno != EINTR)
		fail(errno, "standard input");
}

/* Adds what is left of the input to @total. Returns whether it came to the end. */
static bool count_rest(const struct stat *input, uint64_t *total)
{
	double limit = now() + COUNT_SECONDS;
	static char bytes[4 * SPAN];
	ssize_t got = 1;

	if (S_ISREG(input->st_mode) && input->st_size) {
		*total += input->st_size - lseek(STDIN_FILENO, 0, SEEK_CUR);
		return true;
	}
	while (got && now() < limit) {
		got = read(STDIN_FILENO, bytes, sizeof(bytes));
		take_result(got);
		*total += MAX(got, 0);
	}
	return !got;
}

/* Returns the first offset, from @offset on, at which a line or a copy of @pattern is complete. */
static uint64_t find_end_of_line(struct line pattern, uint64_t offset)
{
	while (offset % pattern.size && pattern.bytes[(offset - 1) % pattern.size] != '\n')
		offset++;
	return offset;
}

/* Without --bytes, an input may have any number of whole lines, but it must have one. */
static void infer_length(const struct content *content, bool at_end, struct result *result)
{
	/* A producer that failed leaves no input at all. */
	if (!result->received) {
		result->expected = content->pattern.size ?: SECTOR;
	} else if (at_end && content->seed == UNKNOWN) {
		uint64_t end = find_end_of_line(content->pattern, result->received);

		result->ends_mid_line = end > result->received;
		if (result->ends_mid_line)
			result->expected = end;
	}
}

struct result check_input(const struct check_request *request)
{
	/* An endless input has no other end. A second signal kills. */
	struct sigaction once = { .sa_handler = interrupt, .sa_flags = SA_RESETHAND };
	struct result result = { .expected = request->length, .foreign = true };
	static struct checker checker;
	bool is_disk, is_storage;
	struct storage storage;
	struct stat input;
	ssize_t got = 1;
	uint64_t wanted;

	/* If it were closed, the device would take its number, and be found intact. */
	if (fstat(STDIN_FILENO, &input))
		fail(errno, "standard input");
	is_disk = S_ISBLK(input.st_mode);
	/* The writer's cache for any other pattern is its own. */
	open_checker(&checker, request->content,
		     is_default_line(request->content.pattern) && S_ISFIFO(input.st_mode));
	checker.wrong.ranges.end = request->length;
	is_storage = open_storage(&storage, &input);
	if (!request->verify)
		sigaction(SIGINT, &once, NULL);
	poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, request->length ? -1 : 0);
	result.seconds = -now();

	while (got && !interrupted &&
	       checker.received < (wanted = count_wanted(&checker, request, is_disk))) {
		if (is_storage)
			got = check_storage(&storage, &checker, wanted - checker.received);
		else
			got = check_some(&checker, STDIN_FILENO, wanted - checker.received);
		take_result(got);
	}
	if (is_storage)
		close_storage(&storage);

	result.seconds += now();
	result.received = checker.received;
	result.has_totals = request->verify &&
			    (!got || is_disk || count_rest(&input, &result.received));
	/* Ctrl-C also kills the producer, which may then stop anywhere. */
	if (request->length == UNKNOWN)
		infer_length(&request->content, !got && !interrupted, &result);
	finish_checking(&checker, &result);
	result.other_length = request->verify && request->content.seed == UNKNOWN &&
			      checker.wrong.count && checker.wrong.first < WINDOW &&
			      checker.wrong.resumes != UNKNOWN && !checker.wrong.strayed;
	result.referenced = result.referenced ?: UNKNOWN;
	return result;
}
