// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/uio.h>

#include "cli.h"
#include "io.h"
#include "source.h"

/* Larger datagrams risk EMSGSIZE. */
#define COPY_SIZE	(32 << 10)

struct source open_source(struct line pattern, struct yesdev_config config)
{
	char *block = malloc(pattern.size + SOURCE_SPAN);

	if (!block)
		fail(errno, "cannot store the pattern");
	repeat_line(pattern, block, pattern.size + SOURCE_SPAN);
	return (struct source){
		.pattern = pattern,
		.length = config.flags & YESDEV_LENGTH ? config.length : UINT64_MAX,
		.device = open_stream(pattern, config),
		.block = block,
	};
}

const char *source_bytes(const struct source *source, uint64_t position)
{
	return source->block + position % source->pattern.size;
}

static ssize_t send_reference(const struct source *source, int output, size_t size)
{
	struct iovec bytes = { (char *)source_bytes(source, source->position),
			       MIN(size, SOURCE_SPAN) };

	if (source->device < 0)
		return vmsplice(output, &bytes, 1, SPLICE_F_NONBLOCK);
	return splice(source->device, NULL, output, NULL, size, 0);
}

ssize_t send_some(struct source *source, int output, size_t limit)
{
	size_t size = MIN(limit, source->length - source->position);
	ssize_t sent = 0;

	if (!size)
		return 0;
	if (!source->copying) {
		sent = send_reference(source, output, size);
		source->copying = sent < 0 && errno != EAGAIN;
	}
	if (source->copying)
		sent = write_some(output, source_bytes(source, source->position),
				  MIN(size, COPY_SIZE));
	source->position += MAX(sent, 0);
	return sent;
}
