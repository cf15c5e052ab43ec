// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each pipe needs its own thread. A relay that sleeps in splice() on a socket holds
 * its pipe's lock, and then even a non-blocking call on our end of that pipe sleeps.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/cli.h"
#include "lib/clock.h"
#include "lib/io.h"
#include "pumps.h"

/* Unless it is given a length, the stream ends after this time, or when the relay holds this. */
#define DEFAULT_SECONDS	1
#define MAX_HELD	(256 << 20)
/* Beyond the whole stream twice. It covers a send that is not yet counted. */
#define MAX_EXCESS	(PIPE_SLOTS * YESDEV_PRIVATE_CACHE_MAX)
/* It only interrupts a call. */
#define WAKE_UP		SIGURG
#define WAKE_UP_US	1000

/* A stream with no length yet gets one: the pattern's next end. */
static void settle_length(struct pumps *pumps)
{
	if (pumps->length == UNKNOWN)
		pumps->length = roundup(pumps->stream.position + 1, pumps->stream.line.size);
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

static void steer(struct stream *stream)
{
	struct pumps *pumps = stream->context;

	pumps->input.moved = stream->position;
	if (pumps->length == UNKNOWN && (now() - pumps->start > DEFAULT_SECONDS ||
					 stream->position > pumps->output.moved + MAX_HELD))
		settle_length(pumps);
	stream->length = pumps->stopping ? stream->position : pumps->length;
	if (pumps->request->chunk)
		stream->sized = limit_to_chunk(stream->output, pumps->request->chunk,
					       stream->position);
}

static void *fill_input(void *context)
{
	struct pumps *pumps = context;
	struct stream *stream = &pumps->stream;
	int error;

	stream->line = pumps->checker->pattern;
	stream->output = pumps->input.fd;
	stream->uneven = true;
	stream->max_slots = PIPE_SLOTS;
	stream->device = &pumps->checker->device;
	stream->on_progress = steer;
	stream->context = pumps;
	steer(stream);
	error = pour(stream);
	if (error && error != EPIPE)
		fail(error, "cannot feed '%s'", pumps->request->command[0]);
	close(stream->output);
	pumps->input.done = true;
	return NULL;
}

static void *drain_output(void *context)
{
	struct pumps *pumps = context;
	struct checker *checker = pumps->checker;
	ssize_t got = 1;

	while (got && !pumps->overrun && !pumps->stopping) {
		got = check_some(checker, pumps->output.fd, UNKNOWN);
		if (got < 0 && errno != EINTR)
			fail(errno, "cannot read from '%s'", pumps->request->command[0]);
		if (got >= 0)
			pumps->last_output = now();
		pumps->output.moved = checker->received;
		if (checker->received > 2 * pumps->input.moved + MAX_EXCESS)
			pumps->overrun = true;
	}
	pumps->output.done = true;
	return NULL;
}

static void wake_up(int number)
{
}

void start_pumps(struct pumps *pumps)
{
	int error;

	sigaction(WAKE_UP, &(struct sigaction){ .sa_handler = wake_up }, NULL);
	pumps->length = pumps->request->length;
	pumps->start = now();
	pumps->last_output = pumps->start;
	error = pthread_create(&pumps->input.thread, NULL, fill_input, pumps) ?:
		pthread_create(&pumps->output.thread, NULL, drain_output, pumps);
	if (error)
		fail(error, "cannot start a thread");
}

static void stop_pump(struct pump *pump)
{
	while (!pump->done) {
		pthread_kill(pump->thread, WAKE_UP);
		usleep(WAKE_UP_US);
	}
	pthread_join(pump->thread, NULL);
}

void stop_pumps(struct pumps *pumps)
{
	pumps->stopping = true;
	stop_pump(&pumps->input);
	stop_pump(&pumps->output);
	settle_length(pumps);
}
