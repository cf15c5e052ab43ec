// SPDX-License-Identifier: GPL-2.0-only
/* Checking standard input, until it ends, a byte is wrong, or SIGINT arrives. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check/request.h"
#include "check/verify/checker.h"
#include "lib/cli.h"
#include "lib/clock.h"
#include "lib/io.h"
#include "storage.h"

/* Bytes far past the expected end are counted for at most this long, since they may never end. */
#define COUNT_SECONDS	3

static volatile sig_atomic_t interrupted;

static void interrupt(int number)
{
	interrupted = true;
}

/*
 * Returns the offset at which to stop checking. --verify reads on after a wrong byte, to name the
 * fault, and past the expected end, to find an excess. The rest of a disk is no excess.
 */
static uint64_t count_wanted(const struct checker *checker, const struct check_request *request,
			     bool is_disk)
{
	if (!request->verify)
		return checker->wrong.count ? 0 : request->length;
	if (is_disk)
		return request->length;
	return 2 * request->length + MAX_EXCESS;
}

/* Waits until standard input is readable, or a signal arrives. */
static void await_input(void)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };

	if (poll(&input, 1, -1) < 0 && errno != EINTR)
		fail(errno, "cannot wait for standard input");
}

static void handle_read_result(ssize_t got)
{
	if (got < 0 && errno == EAGAIN)
		await_input();
	else if (got < 0 && errno != EINTR)
		fail(errno, "standard input");
}

/* Adds what is left of the input to @total. Returns whether it came to the end. */
static bool count_rest(const struct stat *input, uint64_t *total)
{
	double limit = now() + COUNT_SECONDS;
	static char bytes[4 * MAX_BLOCK];
	ssize_t got = 1;

	if (S_ISREG(input->st_mode) && input->st_size) {
		off_t position = lseek(STDIN_FILENO, 0, SEEK_CUR);

		if (position >= 0) {
			*total += input->st_size - position;
			return true;
		}
		/* Some files of FUSE and of the kernel are really streams, which must be read. */
		if (errno != ESPIPE)
			fail(errno, "standard input");
	}
	while (got && now() < limit) {
		got = read(STDIN_FILENO, bytes, sizeof(bytes));
		handle_read_result(got);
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

/* An endless input ends only by SIGINT. A second SIGINT kills us. */
static void catch_interrupt(void)
{
	struct sigaction once = { .sa_handler = interrupt, .sa_flags = SA_RESETHAND };

	if (sigaction(SIGINT, &once, NULL))
		fail(errno, "cannot catch SIGINT");
}

/* Returns whether the input ended. @storage is NULL unless the input is a file or a disk. */
static bool check_wanted_bytes(struct checker *checker, const struct check_request *request,
			       struct storage *storage, bool is_disk)
{
	while (!interrupted) {
		uint64_t wanted = count_wanted(checker, request, is_disk);
		ssize_t got;

		if (checker->received >= wanted)
			break;
		if (storage)
			got = check_storage(storage, checker, wanted - checker->received);
		else
			got = check_some(checker, STDIN_FILENO, wanted - checker->received);
		if (!got)
			return true;
		handle_read_result(got);
	}
	return false;
}

/*
 * Each length has its own rotation of the pattern. So a stream that was emitted with another
 * --bytes is wrong from the start, but follows the pattern from some other offset.
 */
static bool is_rotated(const struct checker *checker)
{
	const struct evidence *wrong = &checker->wrong;

	if (checker->content.seed != UNKNOWN || !wrong->count)
		return false;
	return wrong->first < WINDOW && wrong->resumes != UNKNOWN && !wrong->diverged;
}

struct result check_input(const struct check_request *request)
{
	struct result result = { .expected = request->length, .external_writer = true };
	bool is_disk, is_storage, with_device, at_end;
	static struct checker checker;
	struct storage storage;
	struct stat input;
	double start;

	/* If standard input were closed, the device would take its number, and be found intact. */
	if (fstat(STDIN_FILENO, &input))
		fail(errno, "standard input");
	is_disk = S_ISBLK(input.st_mode);
	/* Only the default line has a shared cache, in which the sink can recognise the pages. */
	with_device = is_default_line(request->content.pattern) && S_ISFIFO(input.st_mode);
	open_checker(&checker, request->content, with_device);
	checker.wrong.ranges.end = request->length;
	is_storage = open_storage(&storage, &input);
	if (!request->verify)
		catch_interrupt();

	/* The speed is measured from the first byte on. */
	if (request->length)
		await_input();
	start = now();
	at_end = check_wanted_bytes(&checker, request, is_storage ? &storage : NULL, is_disk);
	if (is_storage)
		close_storage(&storage);
	result.seconds = now() - start;

	result.received = checker.received;
	if (request->verify && (at_end || is_disk))
		result.has_totals = true;
	else if (request->verify)
		result.has_totals = count_rest(&input, &result.received);
	/* Ctrl-C also kills the producer, which may then stop anywhere. */
	if (request->length == UNKNOWN)
		infer_length(&request->content, at_end && !interrupted, &result);
	finish_checking(&checker, &result);
	result.other_length = request->verify && is_rotated(&checker);
	/* A writer that does not use the device may still pass its own pages by reference. */
	if (!result.referenced)
		result.referenced = UNKNOWN;
	return result;
}
