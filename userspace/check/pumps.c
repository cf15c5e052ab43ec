// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each pipe needs its own thread. A relay that sleeps in splice() on a socket holds
 * its pipe's lock, and then even a non-blocking call on our end of that pipe sleeps.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/cli.h"
#include "lib/clock.h"
#include "lib/io.h"
#include "pumps.h"

#define SEND_SIZE	(1 << 20)
/* Unless it is given a length, the stream ends after this time, or when the relay holds this. */
#define DEFAULT_SECONDS	1
#define MAX_HELD	(256 << 20)
/* Beyond the whole stream twice. It covers a send that is not yet counted. */
#define MAX_EXCESS	SEND_SIZE
#define STOP_CHECK_MS	50

/* A stream with no length yet gets one: the pattern's next end. */
static void settle_length(struct source *source)
{
	if (source->length == UNKNOWN)
		source->length = roundup(source->position + 1, source->pattern.size);
}

/* A read takes all that the pipe holds, so it must hold no more. The command may have grown it. */
static size_t limit_to_chunk(int fd, size_t chunk, uint64_t position)
{
	size_t page = getpagesize(), size = count_slots(fd) * page, fits = page;

	while (2 * fits <= MIN(chunk, PIPE_SLOTS * page))
		fits *= 2;
	if (size != fits)
		fcntl(fd, F_SETPIPE_SZ, (int)fits);
	return MIN(page, chunk - position % chunk);
}

/* False if the pumps were told to stop first. */
static bool await_turn(const struct pumps *pumps, struct pump *pump)
{
	while (!pumps->stopping)
		if (poll(&pump->end, 1, STOP_CHECK_MS) > 0)
			return true;
	return false;
}

static void *fill_input(void *context)
{
	struct pumps *pumps = context;
	struct source *source = &pumps->checker->source;
	size_t chunk = pumps->request->chunk;
	int fd = pumps->input.end.fd;

	while (await_turn(pumps, &pumps->input)) {
		size_t limit = chunk ? limit_to_chunk(fd, chunk, source->position) : SEND_SIZE;
		ssize_t sent = send_some(source, fd, limit);

		if (!sent || (sent < 0 && errno == EPIPE))
			break;
		if (sent < 0 && errno != EAGAIN)
			fail(errno, "cannot feed '%s'", pumps->request->command[0]);
		pumps->input.moved = source->position;
		if (now() - pumps->start > DEFAULT_SECONDS ||
		    source->position > pumps->output.moved + MAX_HELD)
			settle_length(source);
	}
	close(fd);
	pumps->input.done = true;
	return NULL;
}

static void *drain_output(void *context)
{
	struct pumps *pumps = context;
	struct checker *checker = pumps->checker;
	ssize_t got = 1;

	while (got && !pumps->overrun && await_turn(pumps, &pumps->output)) {
		got = check_some(checker, pumps->output.end.fd, UNKNOWN);
		if (got < 0 && errno != EAGAIN)
			fail(errno, "cannot read from '%s'", pumps->request->command[0]);
		pumps->last_output = now();
		pumps->output.moved = checker->received;
		if (checker->received > 2 * pumps->input.moved + MAX_EXCESS)
			pumps->overrun = true;
	}
	pumps->output.done = true;
	return NULL;
}

void start_pumps(struct pumps *pumps)
{
	int error;

	pumps->start = now();
	pumps->last_output = pumps->start;
	error = pthread_create(&pumps->input.thread, NULL, fill_input, pumps) ?:
		pthread_create(&pumps->output.thread, NULL, drain_output, pumps);
	if (error)
		fail(error, "cannot start a thread");
}

void stop_pumps(struct pumps *pumps)
{
	pumps->stopping = true;
	pthread_join(pumps->input.thread, NULL);
	pthread_join(pumps->output.thread, NULL);
	settle_length(&pumps->checker->source);
}
