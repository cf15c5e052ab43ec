// SPDX-License-Identifier: GPL-2.0-only
#include "lib/cli.h"
#include "paths.h"

const struct path paths[] = {
	{ .name = "splice between pipes", .moves = { { SPLICE, PIPE } } },
	{ .name = "tee", .moves = { { TEE, PIPE } } },
	{ .name = "sendfile", .moves = { { SENDFILE, PIPE } }, .from_device = true },
	{ .name = "io_uring splice", .moves = { { URING_SPLICE, PIPE } } },
	{ .name = "io_uring tee", .moves = { { URING_TEE, PIPE } } },
	{ .name = "named FIFO", .moves = { { SPLICE, FIFO }, { SPLICE, PIPE } } },
	{ .name = "Unix stream socket", .moves = { { SPLICE, UNIX }, { SPLICE, PIPE } } },
	{ .name = "TCP on the loopback", .moves = { { SPLICE, LOOPBACK }, { SPLICE, PIPE } } },
	{ .name = "TCP over veth", .moves = { { SPLICE, VETH }, { SPLICE, PIPE } } },
	{ .name = "kTLS", .moves = { { SPLICE, KTLS }, { SPLICE, PIPE } }, .copies = true },
	{ .name = "file in tmpfs", .copies = true,
	  .moves = { { SPLICE, TMPFS }, { SPLICE, PIPE } } },
	{ .name = "file in ext4", .moves = { { SPLICE, EXT4 }, { SPLICE, PIPE } }, .copies = true },
	{ .name = "page cache by splice", .lends = true,
	  .moves = { { READ, MEMORY }, { WRITE, EXT4 }, { SPLICE, PIPE } } },
	{ .name = "page cache by sendfile", .lends = true,
	  .moves = { { SPLICE, TMPFS }, { SENDFILE, LOOPBACK }, { SPLICE, PIPE } } },
	{ .name = "vmsplice", .moves = { { READ, MEMORY }, { VMSPLICE, PIPE } }, .lends = true },
	{ .name = "vmsplice into memory", .copies = true,
	  .moves = { { VMSPLICE, MEMORY }, { WRITE, PIPE } } },
	{ .name = "read and write", .copies = true,
	  .moves = { { READ, MEMORY }, { WRITE, PIPE } } },
};

const size_t path_count = ARRAY_SIZE(paths);
