// SPDX-License-Identifier: GPL-2.0-only
/*
 * Typing to a command that may not be waiting: a wait in poll() cannot be seen.
 *
 * The keys must not reach a later question, and their echo must not show. So a
 * helper first writes more to the terminal than it holds. Linux lets one write
 * finish before the next begins, so the command can print no new question
 * meanwhile, and the echo lands among the helper's bytes, which are thrown away.
 */
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "answers.h"
#include "lib/clock.h"
#include "terminal.h"

#define FILLER_SIZE	(64 << 10)
/* At each end of the filler. No answer can hold it, and no output mode changes it. */
#define MARK		"\1\3-7190462835-\3\2"
#define MARK_SIZE	(sizeof(MARK) - 1)
/* The mark is late only if the command has stopped or flushed the output. */
#define MARK_TIMEOUT_MS	10000
#define LOOK_US		1000
/* A command that was waiting has taken the keys by then. */
#define PROMPT_SECONDS	0.005

static pid_t start_filler(const struct terminal *terminal)
{
	static char filler[FILLER_SIZE];
	pid_t helper = fork();
	int slave;

	if (helper)
		return helper;
	slave = open_slave(terminal, 0);
	close(terminal->master);
	memset(filler, ' ', sizeof(filler));
	memcpy(filler, MARK, MARK_SIZE);
	memcpy(filler + sizeof(filler) - MARK_SIZE, MARK, MARK_SIZE);
	_exit(write(slave, filler, sizeof(filler)) < 0);
}

/* Give @pass what comes before the next mark. Returns how much that was, or -1 for no mark. */
static ssize_t read_to_mark(struct terminal *terminal, void (*pass)(struct terminal *, size_t))
{
	struct pollfd master = { terminal->master, POLLIN, 0 };
	ssize_t passed = 0;

	do {
		char *mark = memmem(terminal->output, terminal->held, MARK, MARK_SIZE);
		size_t before = mark ? (size_t)(mark - terminal->output) :
				       terminal->held - MIN(terminal->held, MARK_SIZE);

		pass(terminal, before);
		passed += before;
		if (mark) {
			drop_output(terminal, MARK_SIZE);
			return passed;
		}
	} while (poll(&master, 1, MARK_TIMEOUT_MS) > 0 && read_output(terminal));
	return -1;
}

/* Returns false if the command is reading, or has read any. Unlike a flush, a read tells. */
static bool take_back(struct terminal *terminal, size_t size)
{
	char keys[ANSWER_MAX + 1];
	ssize_t got = read(terminal->slave, keys, sizeof(keys));

	if (got > 0 && (size_t)got < size)
		type_keys(terminal, keys, got);
	return got >= (ssize_t)size;
}

/* Types the keys, and returns whether the command read them in time. */
static bool is_accepted(struct terminal *terminal, const struct offer *offer)
{
	/* An end-of-file key passes a line on, and is not itself read. */
	size_t size = offer->size - (offer->size > 1 &&
				     offer->keys[offer->size - 1] == offer->mode.c_cc[VEOF]);
	double start = now(), unread = 0;

	terminal->flushed = false;
	type_keys(terminal, offer->keys, offer->size);
	while (count_unread(terminal) >= size) {
		unread = now() - start;
		/* A reader keeps us out, but it may be on its way out too, so try again. */
		if (unread > offer->seconds && take_back(terminal, size))
			return false;
		usleep(LOOK_US);
	}
	/* They went after the last look. Only a question earns the benefit of that doubt. */
	if (!offer->asked)
		unread = now() - start;
	/* Keys that lay there until a flush were thrown away, not read. */
	read_output(terminal);
	return unread <= PROMPT_SECONDS || !terminal->flushed;
}

/* Returns whether the command read the keys. If not, they leave no trace. */
bool make_offer(struct terminal *terminal, const struct offer *offer)
{
	const struct termios *mode = &offer->mode;
	pid_t helper = start_filler(terminal);
	ssize_t printed;
	bool accepted;

	if (helper < 0)
		return false;
	printed = read_to_mark(terminal, show_output);
	accepted = !printed && terminal_mode(terminal).c_lflag == mode->c_lflag &&
		   is_accepted(terminal, offer);
	if (printed >= 0)
		read_to_mark(terminal, drop_output);
	kill(helper, SIGKILL);
	waitpid(helper, NULL, 0);

	/* The echo of the answer is gone, but the line should still end. */
	if (accepted && offer->keys[offer->size - 1] == '\n' && mode->c_lflag & ECHO) {
		const char *newline = mode->c_oflag & ONLCR ? "\r\n" : "\n";

		memmove(terminal->output + strlen(newline), terminal->output, terminal->held);
		memcpy(terminal->output, newline, strlen(newline));
		terminal->held += strlen(newline);
	}
	return accepted;
}
