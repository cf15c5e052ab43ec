// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "lib/device.h"
#include "lib/io.h"
#include "lib/tcp_pair.h"
#include "memory.h"
#include "neighbours.h"
#include "process.h"
#include "readers.h"
#include "starts.h"

#define CLIENTS		8
#define PIPES		128
#define BYTES_IN_A_PIPE	16	/* A new pipe has this many slots, with any size of page. */
#define PIPELINES	7

static int open_default(void)
{
	return open_stream(DEFAULT_LINE, (struct yesdev_config){});
}

bool can_send_the_device(const struct row *row)
{
	int ends[2];

	return make_tcp_pair_with(ends, (struct tcp_options){}) &&
	       sendfile(ends[1], open_default(), NULL, 1) == 1;
}

void probe_beside_clients(struct run *run)
{
	for (int i = 0, ends[2]; i < CLIENTS; i++) {
		int device = open_default();

		if (!make_tcp_pair_with(ends, (struct tcp_options){}))
			fail(errno, "cannot connect on the loopback");
		fcntl(ends[1], F_SETFL, O_NONBLOCK);
		while (sendfile(ends[1], device, NULL, GIB) > 0)
			;
		if (errno != EAGAIN)
			fail(errno, "cannot send the device to a socket");
	}
	probe_discarding(run);
}

void probe_beside_bytes(struct run *run)
{
	int device = open_default(), ends[2];

	for (int i = 0; i < PIPES * BYTES_IN_A_PIPE; i++) {
		if (i % BYTES_IN_A_PIPE == 0)
			make_pipe(ends);
		if (splice(device, NULL, ends[1], NULL, 1, SPLICE_F_NONBLOCK) != 1)
			fail(errno, "cannot splice from the device");
	}
	probe_discarding(run);
}

void probe_beside_paused(struct run *run)
{
	char *bytes = allocate(READ_SIZE);

	for (int i = 0; i < PIPELINES; i++) {
		struct run neighbour = *run;
		int input = start_on_pipe(&neighbour);

		/* By then its pipe has grown. */
		for (ssize_t total = 0, got; total < 16 * MIB; total += got) {
			got = read(input, bytes, READ_SIZE);
			if (got <= 0)
				fail(errno, "%s: its output ended", run->producer->name);
		}
	}
	probe_discarding(run);
}
