// SPDX-License-Identifier: GPL-2.0-only
/* Allocating memory that pipes may refer to, and that is therefore never freed. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "memory.h"

/* This is a prime, just below the 512 entries of the TLB. */
#define OFFSETS	509

/* Returns zeroed memory that is aligned to a page. */
void *allocate(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		fail(errno, "no memory for %zu bytes", size);
	return memory;
}

/*
 * Under emulation, a copy is 14 times slower if its source and its destination share an entry in
 * QEMU's TLB, as one pair of pages in 512 does. An offset that depends on the process ID keeps that
 * from affecting every sample of a row.
 */
void *allocate_staggered(size_t size)
{
	size_t page = getpagesize();
	size_t offset_pages = getpid() * 97UL % OFFSETS;
	char *memory = allocate(size + OFFSETS * page);

	return memory + offset_pages * page;
}

char *block_of_lines(struct line line, size_t size)
{
	char *block = allocate(size);

	repeat_line(line, block, size);
	return block;
}
