// SPDX-License-Identifier: GPL-2.0-only
/* Sending the stream to our output, or through a pipe to a command. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "feed.h"
#include "lib/cli.h"
#include "lib/command.h"
#include "lib/io.h"

#define SEND_SIZE	(1 << 30)
#define LAST_LINE_MS	1000

void feed_output(struct source *source)
{
	struct pollfd output = { STDOUT_FILENO, POLLOUT, 0 };
	ssize_t sent;

	while ((sent = send_some(source, STDOUT_FILENO, SEND_SIZE))) {
		if (sent < 0 && errno == EAGAIN)
			poll(&output, 1, -1);
		else if (sent < 0 && errno != EINTR)
			fail(errno, "standard output");
	}
	exit(EXIT_SUCCESS);
}

/* A daemon may still hold the pipe, and half a line would be another answer. */
static void finish_line(struct source *source, struct pollfd *output)
{
	const char *last = source_bytes(source, source->position - 1);
	const char *newline = memchr(last, '\n', source->pattern.size);

	if (output->fd < 0 || !source->position || !newline || newline == last)
		return;
	source->length = MIN(source->length, source->position + (newline - last));
	grow_pipe(output->fd, 4 * count_slots(output->fd));
	while (source->position < source->length && poll(output, 1, LAST_LINE_MS) > 0 &&
	       send_some(source, output->fd, SEND_SIZE) > 0)
		;
}

/*
 * The feeder is the parent, and ends as the command does. As the command's
 * child, it would be left for init to reap, and confuse a command that waits.
 */
void feed_command(struct source *source, char *words[])
{
	struct pollfd output = { .events = POLLOUT };
	struct command command;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) || fcntl(ends[1], F_SETFL, O_NONBLOCK))
		fail(errno, "cannot make a pipe");
	fork_command(&command, words);
	if (!command.pid)
		execute(words, ends[0], -1, -1);
	close(ends[0]);
	output.fd = ends[1];

	while (!command.ended) {
		ssize_t sent = 1;

		await(&command, &output, FOREVER);
		if (output.revents)
			sent = send_some(source, output.fd, SEND_SIZE);
		if (!sent || (sent < 0 && errno == EPIPE)) {
			close(output.fd);
			output.fd = -1;
		} else if (sent < 0 && errno != EAGAIN) {
			fail(errno, "cannot feed '%s'", words[0]);
		}
	}
	finish_line(source, &output);
	end_like(command.status);
}
