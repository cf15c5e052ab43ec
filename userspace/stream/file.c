// SPDX-License-Identifier: GPL-2.0-only
/* Output to a file. Splicing is no faster there, so it gets a copy. */
#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine.h"

/* This many parts fill a huge page of 32 MiB. */
#define MAX_PARTS	512

/*
 * When a write covers only part of a new page, the kernel first zeroes the rest. So write up to the
 * end of a block, which is 1.27 times as fast on huge pages under emulation. Stop at the last whole
 * line before that end, so that another writer's bytes cannot land inside a line.
 */
static ssize_t write_block(struct stream *stream, uint64_t start, uint64_t block_size)
{
	uint64_t next = stream->position, line_size = stream->line.size;
	uint64_t end = roundup(start + next + line_size, block_size) - start;
	struct iovec parts[MAX_PARTS];
	int count = 0;

	end = MIN(end - end % line_size, stream->length);
	for (; next < end && count < MAX_PARTS; count++) {
		parts[count] = next_lines(stream, next, WRITE_SIZE);
		parts[count].iov_len = MIN(parts[count].iov_len, end - next);
		next += parts[count].iov_len;
	}
	return writev(stream->output, parts, count);
}

int fill_file(struct stream *stream)
{
	off_t offset = lseek(stream->output, 0, SEEK_CUR);
	int flags = fcntl(stream->output, F_GETFL);
	uint64_t start;		/* where in the file the stream began */
	struct stat status;
	int error = 0;

	/* A terminal has no offset, and so no blocks. */
	if (offset < 0 || flags < 0 || fstat(stream->output, &status))
		return METHOD_FAILED;
	if (flags & O_APPEND)
		offset = status.st_size;
	start = offset - stream->position;
	while (should_continue(stream, error)) {
		ssize_t written = write_block(stream, start, MAX(status.st_blksize, WRITE_SIZE));

		if (!written)
			break;
		error = stream_advance(stream, written);
	}
	return error;
}
