// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each pipe needs its own thread. A relay that sleeps in splice() on a socket holds
 * its pipe's lock, and then even a non-blocking call on our end of that pipe sleeps.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/cli.h"
#include "lib/clock.h"
#include "lib/io.h"
#include "trials.h"

/* Unless it is given a length, the stream ends this long after the first byte has come out. */
#define DEFAULT_SECONDS	1
/* Or, for a relay that holds its input, once it has read for this long, or holds this much. */
#define HOLDING_SECONDS	3
#define MAX_HELD	(256 << 20)
/* By then the pipe has had its first fill, so more room means that the relay reads. */
#define FILL_SECONDS	0.05
/* It only interrupts a call. */
#define WAKE_UP		SIGURG
#define WAKE_UP_US	1000

/* A stream with no length yet gets one: the pattern's next end. */
static void settle_length(struct pumps *pumps)
{
	if (pumps->length == UNKNOWN_LENGTH)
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

static bool has_had_enough(struct pumps *pumps)
{
	double time = now();

	if (!pumps->reading_since && time > pumps->start + FILL_SECONDS)
		pumps->reading_since = time;
	if (pumps->input.moved > pumps->output.moved + MAX_HELD)
		return true;
	if (pumps->has_output)
		return time > pumps->first_output + DEFAULT_SECONDS;
	return pumps->reading_since && time > pumps->reading_since + HOLDING_SECONDS;
}

static void steer(struct stream *stream)
{
	struct pumps *pumps = stream->context;

	pumps->input.moved = stream->position;
	if (pumps->length == UNKNOWN_LENGTH && has_had_enough(pumps))
		settle_length(pumps);
	stream->length = pumps->stopping ? stream->position : pumps->length;
	if (pumps->request->chunk)
		stream->sized = limit_to_chunk(stream->output, pumps->request->chunk,
					       stream->position);
}

static int feed_at_full_speed(struct pumps *pumps)
{
	struct stream *stream = &pumps->stream;

	stream->output = pumps->input.fd;
	stream->uneven = true;
	stream->max_slots = PIPE_SLOTS;
	stream->device = &pumps->checker.device;
	stream->on_progress = steer;
	stream->context = pumps;
	steer(stream);
	return stream_write(stream);
}

static void *fill_input(void *context)
{
	struct pumps *pumps = context;
	int fd = pumps->input.fd, error = 0;

	if (fd >= 0)
		error = pumps->trial ? feed_trial(pumps) : feed_at_full_speed(pumps);
	if (error && error != EPIPE && error != ECONNRESET)
		fail(error, "cannot send the stream");
	if (pumps->sockets)
		shutdown(fd, SHUT_WR);
	else
		close(fd);
	pumps->input.done = true;
	return NULL;
}

static void await_output(struct pumps *pumps)
{
	struct pollfd output = { pumps->output.fd, POLLIN, 0 };

	if (pumps->listener >= 0)
		output.fd = accept_stream(pumps, pumps->listener);
	pumps->output.fd = output.fd;
	while (output.fd >= 0 && !pumps->stopping && poll(&output, 1, -1) <= 0)
		;
	pumps->first_output = now();
	pumps->last_output = pumps->first_output;
	pumps->has_output = true;
}

static void *drain_output(void *context)
{
	struct pumps *pumps = context;
	struct checker *checker = &pumps->checker;
	ssize_t got = 1;

	await_output(pumps);
	while (got && pumps->output.fd >= 0 && !pumps->overrun && !pumps->stopping) {
		got = pumps->trial && pumps->trial->drain ? pumps->trial->drain(pumps) :
		      check_some(checker, pumps->output.fd, UNKNOWN_LENGTH);
		pumps->reset |= got < 0 && errno == ECONNRESET;
		if (got < 0 && errno != EINTR && errno != ECONNRESET)
			fail(errno, "cannot read the stream");
		if (got >= 0)
			pumps->last_output = now();
		pumps->output.moved = checker->received;
		if (checker->received > 2 * pumps->input.moved + MAX_EXCESS)
			pumps->overrun = true;
	}
	pumps->output.done = true;
	return NULL;
}

struct pumps *open_pumps(const struct check_request *request, const struct trial *trial)
{
	struct pumps *pumps = aligned_alloc(__alignof__(*pumps), sizeof(*pumps));

	if (!pumps)
		fail(errno, "cannot store the stream");
	memset(pumps, 0, sizeof(*pumps));
	pumps->request = request;
	pumps->trial = trial;
	pumps->listener = -1;
	pumps->length = request->length;
	pumps->stream.line = request->pattern;
	open_checker(&pumps->checker, request->pattern, !trial);
	return pumps;
}

static void wake_up(int number)
{
}

void start_pumps(struct pumps *pumps)
{
	sigaction(WAKE_UP, &(struct sigaction){ .sa_handler = wake_up }, NULL);
	pumps->start = now();
	pumps->input.thread = start_thread(fill_input, pumps);
	pumps->output.thread = start_thread(drain_output, pumps);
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
