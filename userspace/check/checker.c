// SPDX-License-Identifier: GPL-2.0-only
/* The two ways to check: in the driver, which reads no byte that is its own, or here. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "check.h"
#include "lib/cli.h"
#include "lib/io.h"

#define SPLICE_SIZE	(1 << 30)

void open_checker(struct checker *checker, struct line pattern)
{
	char *copies = malloc(pattern.size + SPAN);

	if (!copies)
		fail(errno, "cannot store the pattern");
	repeat_line(pattern, copies, pattern.size + SPAN);
	*checker = (struct checker){ .pattern = pattern, .copies = copies,
				     .device = open_stream(pattern, (struct yesdev_config){}) };
	checker->sink = ioctl(checker->device, YESDEV_OPEN_SINK, 0);
	checker->splicing = checker->sink >= 0;
	if (pipe2(checker->aside, O_CLOEXEC))
		fail(errno, "cannot make a pipe");
	grow_pipe(checker->aside[1], PIPE_SLOTS);
}

const char *right_bytes(const struct checker *checker, uint64_t position)
{
	return checker->copies + position % checker->pattern.size;
}

static ssize_t read_and_compare(struct checker *checker, int input, uint64_t limit)
{
	static char bytes[SPAN] __attribute__((aligned(4096)));
	ssize_t got = read(input, bytes, MIN(limit, sizeof(bytes)));

	if (got > 0 && (checker->wrong.count ||
			memcmp(bytes, right_bytes(checker, checker->received), got)))
		note_wrong_bytes(checker, bytes, got);
	checker->received += MAX(got, 0);
	return got;
}

/* A read holds its pipe's lock while it copies, so the bytes move to a pipe of our own first. */
static ssize_t move_and_compare(struct checker *checker, int input, uint64_t limit)
{
	ssize_t moved = splice(input, NULL, checker->aside[1], NULL, MIN(limit, SPLICE_SIZE), 0);

	if (moved < 0 && errno != EAGAIN && errno != EINTR)
		return read_and_compare(checker, input, limit);
	for (uint64_t end = checker->received + MAX(moved, 0); checker->received < end;)
		if (read_and_compare(checker, checker->aside[0], end - checker->received) <= 0)
			return -1;
	return moved;
}

/* Takes @limit bytes at most, and returns as read() does. */
ssize_t check_some(struct checker *checker, int input, uint64_t limit)
{
	ssize_t got = 0;

	if (checker->splicing) {
		got = splice(input, NULL, checker->sink, NULL, MIN(limit, SPLICE_SIZE), 0);
		/* A wrong byte stays in the pipe, to be looked at. */
		checker->splicing = got >= 0 || errno == EAGAIN || errno == EINTR;
	}
	if (!checker->splicing)
		return move_and_compare(checker, input, limit);
	checker->received += MAX(got, 0);
	return got;
}

/* UNKNOWN unless the driver has seen every byte. */
uint64_t count_referenced(const struct checker *checker)
{
	unsigned long long count = UNKNOWN;
	char text[100];
	FILE *info;

	snprintf(text, sizeof(text), "/proc/self/fdinfo/%d", checker->sink);
	info = checker->splicing ? fopen(text, "r") : NULL;
	if (!info)
		return UNKNOWN;
	while (fgets(text, sizeof(text), info) && sscanf(text, "reference_bytes: %llu", &count) < 1)
		;
	fclose(info);
	return count;
}
