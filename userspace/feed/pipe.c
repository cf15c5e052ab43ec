// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sends the stream through a pipe to a command. A second thread writes it, so that the main thread
 * is free to handle signals.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "feed.h"
#include "lib/cli.h"
#include "lib/clock.h"
#include "lib/command.h"
#include "lib/io.h"
#include "lib/thread.h"

#define LAST_LINE_SECONDS	1

/* The main thread sets this when the command has ended. */
static atomic_bool closing;

/* A daemon may still hold the pipe, and half a line would be another answer. */
static void end_with_the_line(struct stream *stream)
{
	struct line pattern = stream->line;
	uint64_t end = stream->position;

	if (!closing)
		return;
	if (memchr(pattern.bytes, '\n', pattern.size))
		while (end && pattern.bytes[(end - 1) % pattern.size] != '\n')
			end++;
	stream->length = MIN(stream->length, end);
}

static void *write_and_close(void *context)
{
	struct stream *stream = context;
	int error = stream_write(stream);

	if (error && error != EPIPE)
		fail(error, "cannot feed the command");
	close(stream->output);
	return NULL;
}

/*
 * yesfeed stays the parent, and exits with the command's status. If it were the command's child,
 * it would be left for init to reap, and would confuse a command that waits for its children.
 */
void feed_command(struct stream *stream, char *words[])
{
	struct timespec limit;
	struct command command;
	pthread_t feeder;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		fail(errno, "cannot make a pipe");
	fork_command(&command, words);
	if (!command.pid)
		execute(words, ends[0], -1, -1);
	close(ends[0]);
	stream->output = ends[1];
	stream->on_progress = end_with_the_line;
	feeder = start_thread(write_and_close, stream);

	while (!command.ended)
		await(&command, NULL, FOREVER);
	/* Growing the pipe wakes the writing thread, and makes room for the rest of its line. */
	closing = true;
	grow_pipe(ends[1], 4 * count_slots(ends[1]));
	limit = timespec_of(read_clock(CLOCK_REALTIME) + LAST_LINE_SECONDS);
	/* If this times out, nothing is reading the pipe, so the line can stay unfinished. */
	pthread_timedjoin_np(feeder, NULL, &limit);
	end_like(command.status);
}
