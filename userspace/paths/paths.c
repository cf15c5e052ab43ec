// SPDX-License-Identifier: GPL-2.0-only
/* The table of the I/O paths that are tested. */
#include "lib/cli.h"
#include "paths.h"

const struct path paths[] = {
	{ .name = "splice between pipes", .steps = { { SPLICE, PIPE } } },
	{ .name = "tee", .steps = { { TEE, PIPE } } },
	{ .name = "sendfile", .steps = { { SENDFILE, PIPE } }, .from_device = true },
	{ .name = "io_uring splice", .steps = { { URING_SPLICE, PIPE } } },
	{ .name = "io_uring tee", .steps = { { URING_TEE, PIPE } } },
	{ .name = "named FIFO", .steps = { { SPLICE, FIFO }, { SPLICE, PIPE } } },
	{ .name = "Unix stream socket", .steps = { { SPLICE, UNIX }, { SPLICE, PIPE } } },
	{ .name = "TCP on the loopback", .steps = { { SPLICE, LOOPBACK }, { SPLICE, PIPE } } },
	{ .name = "TCP over veth", .steps = { { SPLICE, VETH }, { SPLICE, PIPE } } },
	{ .name = "kTLS", .copies = true,
	  .steps = { { SPLICE, KTLS }, { SPLICE, PIPE } } },
	{ .name = "file in tmpfs", .copies = true,
	  .steps = { { SPLICE, TMPFS }, { SPLICE, PIPE } } },
	{ .name = "file in ext4", .copies = true,
	  .steps = { { SPLICE, EXT4 }, { SPLICE, PIPE } } },
	{ .name = "page cache by splice", .shares_pages = true,
	  .steps = { { READ, MEMORY }, { WRITE, EXT4 }, { SPLICE, PIPE } } },
	{ .name = "page cache by sendfile", .shares_pages = true,
	  .steps = { { SPLICE, TMPFS }, { SENDFILE, LOOPBACK }, { SPLICE, PIPE } } },
	{ .name = "vmsplice", .shares_pages = true,
	  .steps = { { READ, MEMORY }, { VMSPLICE, PIPE } } },
	{ .name = "vmsplice into memory", .copies = true,
	  .steps = { { VMSPLICE, MEMORY }, { WRITE, PIPE } } },
	{ .name = "read and write", .copies = true,
	  .steps = { { READ, MEMORY }, { WRITE, PIPE } } },
};

const size_t path_count = ARRAY_SIZE(paths);
