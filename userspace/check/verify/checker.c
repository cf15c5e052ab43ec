// SPDX-License-Identifier: GPL-2.0-only
/*
 * There are two ways to check bytes. The driver's sink recognises its own pages without reading
 * them, and so can count what arrived by reference. Without the sink, or after it has rejected a
 * byte, we read the bytes and compare them here.
 */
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
	if (pipe2(checker->staging, O_CLOEXEC))
		fail(errno, "cannot make a pipe");
	grow_pipe(checker->staging[1], PIPE_SLOTS);
}

void close_checker(struct checker *checker)
{
	if (checker->device >= 0)
		close(checker->device);
	if (checker->sink >= 0)
		close(checker->sink);
	close(checker->staging[0]);
	close(checker->staging[1]);
}

static bool comes_next(const struct checker *checker, const char *bytes, size_t size)
{
	struct scratch scratch;
	const char *expected = content_at(&checker->content, checker->received, size, &scratch);

	return !memcmp(bytes, expected, size);
}

void check_bytes(struct checker *checker, const char *bytes, size_t size)
{
	while (size) {
		size_t part = MIN(size, MAX_BLOCK);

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
	ssize_t got = read(input, checker->bytes, MIN(limit, MAX_BLOCK));

	if (got > 0)
		check_bytes(checker, checker->bytes, got);
	return got;
}

static ssize_t splice_to_sink(struct checker *checker, int input, uint64_t limit)
{
	ssize_t got = splice(input, NULL, checker->sink, NULL, MIN(limit, SPLICE_SIZE), 0);

	/* The sink fails at a wrong byte, and leaves it in the pipe for us to read and diagnose. */
	if (got >= 0)
		checker->received += got;
	else if (errno != EAGAIN && errno != EINTR)
		checker->splicing = false;
	return got;
}

/*
 * Moves the bytes to a pipe of our own, and checks them there. The sink takes references only from
 * a pipe, and a direct read would keep the relay's pipe locked while it copied.
 */
static ssize_t check_via_staging(struct checker *checker, int input, uint64_t limit)
{
	ssize_t moved = splice(input, NULL, checker->staging[1], NULL, MIN(limit, SPLICE_SIZE), 0);
	uint64_t end = checker->received + MAX(moved, 0);

	if (moved < 0 && is_refusal(errno)) {
		checker->splicing = false;
		return read_and_compare(checker, input, limit);
	}
	while (checker->received < end) {
		uint64_t rest = end - checker->received;

		/* If the sink fails, that clears @splicing, and we read the same bytes instead. */
		if (checker->splicing)
			splice_to_sink(checker, checker->staging[0], rest);
		else if (read_and_compare(checker, checker->staging[0], rest) < 0)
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
	if (checker->splicing || is_pipe)
		return check_via_staging(checker, input, limit);
	return read_and_compare(checker, input, limit);
}

/* Reads @input to its end. Returns the first offset that differs from the pattern, or UNKNOWN. */
static uint64_t find_difference(struct checker *checker, int input)
{
	uint64_t offset = 0;

	for (;;) {
		ssize_t got = read(input, checker->bytes, MAX_BLOCK);
		const char *expected;

		if (got < 0)
			fail(errno, "cannot read the cache of %s", YESDEV_PATH);
		if (!got)
			return UNKNOWN;
		expected = content_at(&checker->content, offset, got, NULL);
		if (memcmp(checker->bytes, expected, got)) {
			size_t index = 0;

			while (checker->bytes[index] == expected[index])
				index++;
			return offset + index;
		}
		offset += got;
	}
}

/*
 * The sink trusts the device's cache, but kernel bugs have written into spliced pages. Returns the
 * offset of such a change in the first @size bytes of the cache, or UNKNOWN.
 */
static uint64_t find_change_in_cache(struct checker *checker, size_t size)
{
	uint64_t changed = UNKNOWN;
	loff_t start = 0;
	ssize_t moved;
	int ends[2];

	if (checker->device < 0)
		return UNKNOWN;
	if (pipe2(ends, O_CLOEXEC))
		fail(errno, "cannot make a pipe");
	/* Only a splice reaches the far end of the cache, and that only into a large pipe. */
	grow_pipe(ends[1], YESDEV_SHARED_CACHE_MAX / getpagesize());
	moved = splice(checker->device, &start, ends[1], NULL, size, SPLICE_F_NONBLOCK);
	close(ends[1]);
	/* Where the device refuses splice(), we cannot have fed its pages to the relay either. */
	if (moved > 0)
		changed = find_difference(checker, ends[0]);
	close(ends[0]);
	return changed;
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
