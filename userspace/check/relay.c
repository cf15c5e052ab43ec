// SPDX-License-Identifier: GPL-2.0-only
/* Feeding a command and checking its output, both at once, so that no relay deadlocks. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

#include "check.h"
#include "lib/cli.h"
#include "lib/clock.h"
#include "lib/command.h"
#include "lib/io.h"

#define PIPE_SLOTS	64
#define SEND_SIZE	(1 << 30)
/* Unless it is given a length, the stream ends after this time, or when the relay holds this. */
#define DEFAULT_SECONDS	1
#define MAX_HELD	(256 << 20)
#define STALL_SECONDS	15
/* Once the command has ended, what still holds its output may be a daemon. */
#define LINGER_SECONDS	1
/* Beyond the whole stream twice. */
#define MAX_EXCESS	(1 << 20)

struct relay {
	struct checker *checker;
	struct command command;
	struct pollfd input, output;	/* the command's; closed is -1 */
	size_t chunk;
	double start, last_progress;
};

static void start_relay(struct relay *relay, char *words[])
{
	int input[2], output[2];

	if (pipe2(input, O_CLOEXEC) || fcntl(input[1], F_SETFL, O_NONBLOCK) ||
	    pipe2(output, O_CLOEXEC) || fcntl(output[0], F_SETFL, O_NONBLOCK))
		fail(errno, "cannot make a pipe");
	grow_pipe(input[1], PIPE_SLOTS);
	grow_pipe(output[0], PIPE_SLOTS);
	fork_command(&relay->command, words);
	if (!relay->command.pid)
		execute(words, input[0], output[1], -1);
	close(input[0]);
	close(output[1]);
	relay->input = (struct pollfd){ input[1], POLLOUT, 0 };
	relay->output = (struct pollfd){ output[0], POLLIN, 0 };
	relay->start = now();
	relay->last_progress = relay->start;
}

static void close_end(struct pollfd *end)
{
	close(end->fd);
	end->fd = -1;
}

/* A stream with no length yet gets one: the pattern's next end. */
static void settle_length(struct source *source)
{
	if (source->length == UNKNOWN)
		source->length = roundup(source->position + 1, source->pattern.size);
}

/* A read takes all that the pipe holds, so it must hold no more. The command may have grown it. */
static size_t limit_to_chunk(const struct relay *relay)
{
	size_t page = getpagesize(), size = count_slots(relay->input.fd) * page, fits = page;

	while (2 * fits <= MIN(relay->chunk, PIPE_SLOTS * page))
		fits *= 2;
	if (size != fits)
		fcntl(relay->input.fd, F_SETPIPE_SZ, (int)fits);
	return MIN(page, relay->chunk - relay->checker->source.position % relay->chunk);
}

static void fill_input(struct relay *relay)
{
	struct source *source = &relay->checker->source;
	ssize_t sent = send_some(source, relay->input.fd,
				 relay->chunk ? limit_to_chunk(relay) : SEND_SIZE);

	if (sent < 0 && errno != EAGAIN && errno != EPIPE)
		fail(errno, "cannot feed '%s'", relay->command.words[0]);
	if (!sent || (sent < 0 && errno == EPIPE))
		close_end(&relay->input);
	if (now() - relay->start > DEFAULT_SECONDS ||
	    source->position > relay->checker->received + MAX_HELD)
		settle_length(source);
}

static void drain_output(struct relay *relay)
{
	ssize_t got = check_some(relay->checker, relay->output.fd, UNKNOWN);

	if (got < 0 && errno != EAGAIN)
		fail(errno, "cannot read from '%s'", relay->command.words[0]);
	if (!got)
		close_end(&relay->output);
}

/* Returns why the command must be ended, or NULL once it has ended by itself. */
static const char *run_relay(struct relay *relay)
{
	const struct checker *checker = relay->checker;

	while (!relay->command.ended || relay->output.fd >= 0) {
		double patience = relay->command.ended ? LINGER_SECONDS :
				  relay->input.fd >= 0 ? STALL_SECONDS : FOREVER;

		if (!await(&relay->command, &relay->input, &relay->output, patience))
			return relay->command.ended ? NULL : "it stopped reading";
		if (relay->input.revents)
			fill_input(relay);
		if (relay->output.revents) {
			drain_output(relay);
			relay->last_progress = now();
		}
		if (checker->received > 2 * checker->source.position + MAX_EXCESS)
			return "its output did not end";
		if (relay->command.ended && relay->command.interrupted)
			break;
	}
	return NULL;
}

void check_relay(struct checker *checker, const struct check_request *request,
		 struct result *result)
{
	struct relay relay = { .checker = checker, .chunk = request->chunk };

	open_checker(checker, request->pattern);
	checker->source.length = request->length;
	start_relay(&relay, request->command);
	result->killed = run_relay(&relay);
	if (relay.command.ended)
		result->status = relay.command.status;
	else
		kill(relay.command.pid, SIGKILL);

	settle_length(&checker->source);
	result->seconds = relay.last_progress - relay.start;
	result->has_totals = !result->killed;
	result->expected = checker->source.length;
	result->received = checker->received;
	result->referenced = count_referenced(checker);
}
