// SPDX-License-Identifier: GPL-2.0-only
/* Sending one page of the device through tee() to a sink, which says whether it was copied. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "checker.h"
#include "lib/cli.h"
#include "lib/device.h"
#include "lib/io.h"
#include "self_test.h"

#define CALL_FAILED	"a system call of the self-test failed"

const char *explain_error(const char *action)
{
	static char reason[200];

	if (is_out_of_resources(errno))
		fail(errno, "cannot %s", action);
	snprintf(reason, sizeof(reason), "cannot %s: %s", action, strerror(errno));
	return reason;
}

/* Returns NULL once all @size bytes have moved, or else the reason. */
static const char *splice_all(int from, int to, size_t size)
{
	while (size) {
		ssize_t moved = splice(from, NULL, to, NULL, size, 0);

		if (moved < 0 && is_refusal(errno))
			return SPLICE_REFUSED;
		if (moved <= 0)
			return CALL_FAILED;
		size -= moved;
	}
	return NULL;
}

static const char *send_test_page(int device, const int original[2], const int duplicate[2],
				  int sink)
{
	ssize_t size = getpagesize();
	const char *problem;
	uint64_t referenced;

	problem = splice_all(device, original[1], size);
	if (problem)
		return problem;
	if (tee(original[0], duplicate[1], size, SPLICE_F_NONBLOCK) != size)
		return CALL_FAILED;
	problem = splice_all(duplicate[0], sink, size);
	if (problem)
		return problem;

	referenced = read_sink_count(sink);
	if (referenced == UNKNOWN)
		return NO_COUNT;
	if (referenced != (uint64_t)size)
		return "this kernel's tee() copies";
	return NULL;
}

static void close_pipe(const int ends[2])
{
	close(ends[0]);
	close(ends[1]);
}

static const char *test_device(int device)
{
	int original[2], duplicate[2], sink;
	const char *problem;

	sink = ioctl(device, YESDEV_OPEN_SINK, YESDEV_SINK_ANY);
	if (sink < 0)
		return explain_error("open the sink of " YESDEV_PATH);
	if (pipe2(original, O_CLOEXEC) || pipe2(duplicate, O_CLOEXEC))
		fail(errno, "cannot make a pipe");
	problem = send_test_page(device, original, duplicate, sink);

	close_pipe(duplicate);
	close_pipe(original);
	close(sink);
	return problem;
}

const char *run_self_test(void)
{
	int device = open_yesdev(&(struct yesdev_config){});
	const char *problem;

	if (device < 0)
		return explain_error("open " YESDEV_PATH);
	problem = test_device(device);
	close(device);
	return problem;
}
