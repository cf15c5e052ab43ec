// SPDX-License-Identifier: GPL-2.0-only
/* The two ways to check: in the driver, which reads no byte that is its own, or here. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "checker.h"
#include "lib/cli.h"
#include "lib/device.h"
#include "lib/io.h"

#define SPLICE_SIZE	(1 << 30)

/* Both are optional, but a lack of descriptors must not pass for a missing module. */
static void open_device_and_sink(struct checker *checker)
{
	checker->device = open_stream(checker->content.pattern, (struct yesdev_config){});
	if (checker->device >= 0)
		checker->sink = ioctl(checker->device, YESDEV_OPEN_SINK, 0);
	if (checker->sink < 0 && is_out_of_resources(errno))
		fail(errno, "cannot open %s", YESDEV_PATH);
}

void open_checker(struct checker *checker, struct content content, bool with_device)
{
	memset(checker, 0, offsetof(struct checker, bytes));
	checker->content = content;
	checker->device = -1;
	checker->sink = -1;
	if (with_device && content.seed == UNKNOWN)
		open_device_and_sink(checker);
	checker->splicing = checker->sink >= 0;
	if (pipe2(checker->aside, O_CLOEXEC))
		fail(errno, "cannot make a pipe");
	grow_pipe(checker->aside[1], PIPE_SLOTS);
}

void close_checker(struct checker *checker)
{
	close(checker->device);
	close(checker->sink);
	close(checker->aside[0]);
	close(checker->aside[1]);
}

static bool comes_next(const struct checker *checker, const char *bytes, size_t size)
{
	struct scratch scratch;

	return !memcmp(bytes, content_at(&checker->content, checker->received, size, &scratch),
		       size);
}

void check_bytes(struct checker *checker, const char *bytes, size_t size)
{
	while (size) {
		size_t part = MIN(size, SPAN);

		if (checker->wrong.count || !comes_next(checker, bytes, part))
			note_bytes(&checker->wrong, &checker->content, checker->received, bytes,
				   part);
		checker->received += part;
		bytes += part;
		size -= part;
	}
}

static ssize_t read_and_compare(struct checker *checker, int input, uint64_t limit)
{
	ssize_t got = read(input, checker->bytes, MIN(limit, SPAN));

	if (got > 0)
		check_bytes(checker, checker->bytes, got);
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
 * This goes by way of a pipe of our own. The sink takes references from a pipe alone, and a
 * read would hold the relay's pipe locked while it copied.
 */
static ssize_t check_aside(struct checker *checker, int input, uint64_t limit)
{
	ssize_t moved = splice(input, NULL, checker->aside[1], NULL, MIN(limit, SPLICE_SIZE), 0);
	uint64_t end = checker->received + MAX(moved, 0);

	if (moved < 0 && is_refusal(errno)) {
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

ssize_t check_some(struct checker *checker, int input, uint64_t limit)
{
	bool is_pipe = count_slots(input);

	if (checker->splicing && is_pipe) {
		ssize_t got = splice_to_sink(checker, input, limit);

		if (checker->splicing)
			return got;
	}
	return checker->splicing || is_pipe ? check_aside(checker, input, limit) :
					      read_and_compare(checker, input, limit);
}

/* The sink trusts the cache, but kernel bugs have written into spliced pages. */
static uint64_t find_change_in_cache(struct checker *checker, size_t size)
{
	uint64_t offset = 0;
	int ends[2];

	if (checker->device < 0)
		return UNKNOWN;
	if (pipe2(ends, O_CLOEXEC))
		fail(errno, "cannot make a pipe");
	/* Only a splice reaches the far end of the cache, and that only into a large pipe. */
	grow_pipe(ends[1], YESDEV_SHARED_CACHE_MAX / getpagesize());
	splice(checker->device, &(loff_t){ 0 }, ends[1], NULL, size, SPLICE_F_NONBLOCK);
	close(ends[1]);
	for (ssize_t got; (got = read(ends[0], checker->bytes, SPAN)) > 0; offset += got) {
		const char *right = content_at(&checker->content, offset, got, NULL);

		for (ssize_t i = memcmp(checker->bytes, right, got) ? 0 : got; i < got; i++)
			if (checker->bytes[i] != right[i]) {
				close(ends[0]);
				return offset + i;
			}
	}
	close(ends[0]);
	return UNKNOWN;
}

uint64_t read_sink_count(int sink)
{
	uint64_t count;

	errno = 0;
	count = count_referenced(sink);
	if (count == UNKNOWN && is_out_of_resources(errno))
		fail(errno, "cannot read the count of bytes that came by reference");
	return count;
}

void finish_checking(struct checker *checker, struct result *result)
{
	uint64_t changed = find_change_in_cache(checker, YESDEV_SHARED_CACHE_MAX);

	/* The default line's small buffers have a cache of their own. */
	if (changed == UNKNOWN)
		changed = find_change_in_cache(checker, YESDEV_SMALL_BUFFER);
	/* The share is known only if the driver has seen every byte. */
	result->referenced = checker->splicing ? read_sink_count(checker->sink) : UNKNOWN;
	if (changed == UNKNOWN) {
		diagnose(&checker->wrong, &checker->content, checker->received, result);
		return;
	}
	result->fault = CACHE_CHANGED;
	result->offset = changed;
	result->size = UNKNOWN;
}
