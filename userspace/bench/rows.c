// SPDX-License-Identifier: GPL-2.0-only
/* What is measured. */
#include "bench.h"

#define YESES	(OURS | OURS_ALONE | RIVAL | PEER)

struct row rows[] = {
	{ .name = "discard-2", .output = discarding_reader, .cpus = 2, .kinds = YESES },
	{ .name = "copy-2", .output = copying_reader, .cpus = 2, .kinds = YESES },
	{ .name = "verify-2", .output = verifying_reader, .cpus = 2, .kinds = YESES },
	{ .name = "line-2", .output = discarding_reader, .cpus = 2, .kinds = YESES,
	  .line_size = 2 },
	{ .name = "line-3", .output = discarding_reader, .cpus = 2, .kinds = YESES,
	  .line_size = 3 },
	{ .name = "line-13", .output = discarding_reader, .cpus = 2, .kinds = YESES,
	  .line_size = 13 },
	{ .name = "line-4097", .output = discarding_reader, .cpus = 2, .kinds = YESES,
	  .line_size = 4097 },
	{}
};
