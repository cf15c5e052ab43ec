// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <stdalign.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "copy.h"
#include "output.h"

static uint64_t stream_offset;	/* where in the file the stream began */
static uint64_t block_size;

/* The stream from @position, @limit bytes at most: whole groups if one fits, or else one line. */
static struct iovec next_lines(struct line line, uint64_t position, size_t limit)
{
	static alignas(4096) char lines[WRITE_SIZE];
	static size_t filled;
	size_t size = whole_groups(line, limit), offset = position % line.size;

	if (!size)
		return (struct iovec){ (char *)line.bytes + offset,
				       MIN(line.size - offset, limit) };
	if (filled < size) {
		repeat_line(line, lines, size);
		filled = size;
	}
	return (struct iovec){ lines + offset, size - offset };
}

ssize_t write_lines(struct line line, uint64_t position, size_t limit)
{
	struct iovec next = next_lines(line, position, limit);

	return write_some(STDOUT_FILENO, next.iov_base, next.iov_len);
}

bool find_blocks(uint64_t position)
{
	off_t offset = lseek(STDOUT_FILENO, 0, SEEK_CUR);
	struct stat status;

	if (offset < 0 || fstat(STDOUT_FILENO, &status))
		return false;
	stream_offset = offset - position;
	block_size = MAX(status.st_blksize, WRITE_SIZE);
	return true;
}

/*
 * Write up to the end of a block, since the kernel zeroes what a write leaves of
 * a new page, which may be a huge one. Stop at the last whole line before it, so
 * that another writer's bytes do not land inside one.
 */
ssize_t write_blocks(struct line line, uint64_t position)
{
	uint64_t block_end = roundup(stream_offset + position + line.size, block_size);
	uint64_t end = (block_end - stream_offset) / line.size * line.size;
	static struct iovec parts[IOV_MAX];
	int count = 0;

	for (uint64_t next = position; next < end && count < IOV_MAX; count++) {
		parts[count] = next_lines(line, next, WRITE_SIZE);
		parts[count].iov_len = MIN(parts[count].iov_len, end - next);
		next += parts[count].iov_len;
	}
	return writev(STDOUT_FILENO, parts, count) ?: write_lines(line, position, WRITE_SIZE);
}
