// SPDX-License-Identifier: GPL-2.0-only
/*
 * The beside-* rows: a discarding reader is timed while idle users of the device hold its buffers.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "bench/produce/launch.h"
#include "bench/system/memory.h"
#include "bench/system/process.h"
#include "lib/device.h"
#include "lib/io.h"
#include "lib/tcp_pair.h"
#include "neighbours.h"
#include "readers.h"

#define CLIENTS		8
#define PIPES		128
#define BYTES_IN_A_PIPE	16	/* A new pipe has this many slots, with any size of page. */
#define PIPELINES	7

static int open_default(void)
{
	int device = open_stream(DEFAULT_LINE, (struct yesdev_config){});

	if (device < 0)
		fail(errno, YESDEV_PATH);
	return device;
}

bool can_send_the_device(const struct row *row)
{
	int device = open_stream(DEFAULT_LINE, (struct yesdev_config){});
	int ends[2];

	if (device < 0 || !make_tcp_pair_with(ends, (struct tcp_options){}))
		return false;
	return sendfile(ends[1], device, NULL, 1) == 1;
}

/* The idle users are TCP connections whose clients have stopped reading. */
void sample_beside_clients(struct run *run)
{
	for (int i = 0, ends[2]; i < CLIENTS; i++) {
		int device = open_default();

		if (!make_tcp_pair_with(ends, (struct tcp_options){}))
			fail(errno, "cannot connect on the loopback");
		if (fcntl(ends[1], F_SETFL, O_NONBLOCK))
			fail(errno, "cannot make a socket non-blocking");
		while (sendfile(ends[1], device, NULL, GIB) > 0)
			;
		if (errno != EAGAIN)
			fail(errno, "cannot send the device to a socket");
	}
	sample_discarding(run);
}

/* The idle users are pipes, each of whose slots pins a buffer for the sake of one byte. */
void sample_beside_pinned_pages(struct run *run)
{
	int device = open_default(), ends[2];

	for (int i = 0; i < PIPES * BYTES_IN_A_PIPE; i++) {
		if (i % BYTES_IN_A_PIPE == 0)
			make_pipe(ends);
		if (splice(device, NULL, ends[1], NULL, 1, SPLICE_F_NONBLOCK) != 1)
			fail(errno, "cannot splice from the device");
	}
	sample_discarding(run);
}

/* The idle users are other pipelines of the same producer, whose readers have paused. */
void sample_beside_paused(struct run *run)
{
	char *bytes = allocate(READ_SIZE);

	for (int i = 0; i < PIPELINES; i++) {
		struct run neighbour = *run;
		int input = start_on_pipe(&neighbour);

		/* After 16 MiB, the producer has enlarged its pipe. */
		for (ssize_t total = 0, got; total < 16 * MIB; total += got) {
			got = read(input, bytes, READ_SIZE);
			if (got <= 0)
				fail(errno, "%s: its output ended early", run->producer->name);
		}
	}
	sample_discarding(run);
}
