// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading standard input from the storage itself. This takes two measures, because neither is
 * enough alone. Eviction skips pages that another process has mapped or locked. O_DIRECT is refused
 * by some file systems, and silently ignored by others, such as ext4 with data=journal.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/cli.h"
#include "storage.h"

/* Direct I/O has no readahead, so each read must be large. */
#define READ_SIZE	(1 << 20)

/* Dirty pages cannot be evicted, so they are written back first. */
static void evict_cached_pages(bool is_direct)
{
	int error;

	/*
	 * A read-only file system gives EINVAL or EROFS. A direct read does its own writeback, so
	 * it can still check a disk that now fails every write and flush.
	 */
	if (fdatasync(STDIN_FILENO) && errno != EINVAL && errno != EROFS && !is_direct)
		fail(errno, "cannot write back the cached pages of standard input");
	error = posix_fadvise(STDIN_FILENO, 0, 0, POSIX_FADV_DONTNEED);
	if (error)
		fail(error, "cannot evict standard input from the page cache");
}

bool open_storage(struct storage *storage, const struct stat *status)
{
	size_t page = getpagesize();
	bool is_direct;

	if (!S_ISREG(status->st_mode) && !S_ISBLK(status->st_mode))
		return false;
	storage->position = lseek(STDIN_FILENO, 0, SEEK_CUR);
	/* Some files of FUSE and of the kernel are really streams. */
	if (storage->position < 0 && errno == ESPIPE)
		return false;
	if (storage->position < 0)
		fail(errno, "standard input");
	storage->original_flags = fcntl(STDIN_FILENO, F_GETFL);
	if (storage->original_flags < 0)
		fail(errno, "standard input");

	is_direct = fcntl(STDIN_FILENO, F_SETFL, storage->original_flags | O_DIRECT) == 0;
	if (!is_direct && errno != EINVAL)
		fail(errno, "cannot use direct I/O on standard input");
	evict_cached_pages(is_direct);
	storage->alignment = is_direct ? status->st_blksize : 1;
	storage->buffer_size = roundup(READ_SIZE, storage->alignment);
	storage->buffer = allocated(aligned_alloc(page, roundup(storage->buffer_size, page)));
	return true;
}

ssize_t check_storage(struct storage *storage, struct checker *checker, uint64_t limit)
{
	size_t skipped = storage->position % storage->alignment;
	size_t wanted = MIN(limit, storage->buffer_size - skipped);
	ssize_t got;

	do
		got = pread(STDIN_FILENO, storage->buffer,
			    roundup(skipped + wanted, storage->alignment),
			    storage->position - skipped);
	while (got < 0 && errno == EINTR);
	if (got < 0) {
		int error = errno;

		close_storage(storage);
		fail(error, "standard input: cannot read the %zu bytes at offset %ju", wanted,
		     (uintmax_t)checker->received);
	}
	if ((size_t)got <= skipped)
		return 0;

	got = MIN(got - skipped, wanted);
	check_bytes(checker, storage->buffer + skipped, got);
	storage->position += got;
	return got;
}

void close_storage(struct storage *storage)
{
	free(storage->buffer);
	if (fcntl(STDIN_FILENO, F_SETFL, storage->original_flags))
		fail(errno, "standard input");
	if (lseek(STDIN_FILENO, storage->position, SEEK_SET) < 0)
		fail(errno, "standard input");
}
