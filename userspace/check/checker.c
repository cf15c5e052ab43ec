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

void open_checker(struct checker *checker, struct line pattern, bool with_device)
{
	char *copies = malloc(pattern.size + SPAN);

	if (!copies)
		fail(errno, "cannot store the pattern");
	repeat_line(pattern, copies, pattern.size + SPAN);
	*checker = (struct checker){ .pattern = pattern, .copies = copies, .device = -1 };
	if (with_device)
		checker->device = open_stream(pattern, (struct yesdev_config){});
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

static ssize_t splice_to_sink(struct checker *checker, int input, uint64_t limit)
{
	ssize_t got = splice(input, NULL, checker->sink, NULL, MIN(limit, SPLICE_SIZE), 0);

	/* A wrong byte stays in the pipe, to be looked at. */
	checker->splicing = got >= 0 || errno == EAGAIN || errno == EINTR;
	checker->received += MAX(got, 0);
	return got;
}

/*
 * By way of a pipe of our own. The sink takes references from a pipe alone, and a read
 * would hold the relay's pipe locked while it copied.
 */
static ssize_t check_aside(struct checker *checker, int input, uint64_t limit)
{
	ssize_t moved = splice(input, NULL, checker->aside[1], NULL, MIN(limit, SPLICE_SIZE), 0);
	uint64_t end = checker->received + MAX(moved, 0);

	/* A socket tells of a reset only once. Any other error comes again, if it is real. */
	if (moved < 0 && errno != EAGAIN && errno != EINTR && errno != ECONNRESET) {
		checker->splicing = false;
		return read_and_compare(checker, input, limit);
	}
	while (checker->received < end) {
		if (checker->splicing)
			splice_to_sink(checker, checker->aside[0], end - checker->received);
		else if (read_and_compare(checker, checker->aside[0], end - checker->received) < 0)
			return -1;
	}
	return moved;
}

/* Takes @limit bytes at most, and returns as read() does. */
ssize_t check_some(struct checker *checker, int input, uint64_t limit)
{
	if (checker->splicing && !checker->indirect) {
		ssize_t got = splice_to_sink(checker, input, limit);

		if (checker->splicing)
			return got;
	}
	return check_aside(checker, input, limit);
}

/* UNKNOWN_LENGTH unless the driver has seen every byte. */
uint64_t count_referenced(const struct checker *checker)
{
	unsigned long long count = UNKNOWN_LENGTH;
	char text[100];
	FILE *info;

	snprintf(text, sizeof(text), "/proc/self/fdinfo/%d", checker->sink);
	info = checker->splicing ? fopen(text, "r") : NULL;
	if (!info)
		return UNKNOWN_LENGTH;
	while (fgets(text, sizeof(text), info) && sscanf(text, "reference_bytes: %llu", &count) < 1)
		;
	fclose(info);
	return count;
}

/* The sink trusts the cache, but kernel bugs have written into spliced pages. */
uint64_t check_cache(const struct checker *checker)
{
	struct yesdev_config config = {};
	struct checker second;
	int ends[2];

	if (ioctl(checker->device, YESDEV_GET_CONFIG, &config))
		return UNKNOWN_LENGTH;
	if (pipe2(ends, O_CLOEXEC))
		fail(errno, "cannot make a pipe");
	/* Only a splice reaches the far end of it, and that only into a large pipe. */
	grow_pipe(ends[1], YESDEV_SHARED_CACHE_MAX / getpagesize());
	splice(checker->device, &(loff_t){ 0 }, ends[1], NULL, config.cache_size,
	       SPLICE_F_NONBLOCK);
	close(ends[1]);
	second = (struct checker){ .pattern = checker->pattern, .copies = checker->copies };
	while (read_and_compare(&second, ends[0], SPAN) > 0)
		;
	close(ends[0]);
	return second.wrong.count ? second.wrong.first : UNKNOWN_LENGTH;
}
