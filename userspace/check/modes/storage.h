/* SPDX-License-Identifier: GPL-2.0-only */
/* Checking a file or a block device from the storage itself, and not from the page cache. */
#ifndef CHECK_STORAGE_H
#define CHECK_STORAGE_H

#include <sys/stat.h>

#include "check/verify/checker.h"

struct storage {
	off_t position;		/* of the next byte to check */
	int original_flags;
	size_t alignment;	/* of the offset and the size of each read */
	size_t buffer_size;
	char *buffer;
};

/* Returns false if standard input, which @status describes, is not a file or a block device. */
bool open_storage(struct storage *storage, const struct stat *status);
/* Checks at most @limit bytes. Returns how many, or 0 at the end. A read error is fatal. */
ssize_t check_storage(struct storage *storage, struct checker *checker, uint64_t limit);
/* Restores the flags of standard input, and moves its offset past the bytes that were checked. */
void close_storage(struct storage *storage);

#endif
