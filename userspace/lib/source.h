/* SPDX-License-Identifier: GPL-2.0-only */
/* A stream to send: from the device if it will serve it, or else the same bytes from memory. */
#ifndef SOURCE_H
#define SOURCE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "device.h"

/* The most that source_bytes() gives at once. */
#define SOURCE_SPAN	(64 << 10)

struct source {
	struct line pattern;
	uint64_t position, length;
	int device;		/* or -1 */
	bool copying;		/* the output has refused references */
	const char *block;	/* copies of the pattern; never changed, since pipes point to it */
};

struct source open_source(struct line pattern, struct yesdev_config config);
const char *source_bytes(const struct source *source, uint64_t position);
/* At most @limit bytes. Returns as write() does, and 0 at the stream's end. */
ssize_t send_some(struct source *source, int output, size_t limit);

#endif
