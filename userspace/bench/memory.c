// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "memory.h"

#define SHIFTS	509

/* Zeroed, and aligned to a page. */
void *allocate(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		fail(errno, "no memory for %zu bytes", size);
	return memory;
}

/* A copy is 14 times slower if its two addresses meet in QEMU's TLB, as one page in 512 does. */
void *allocate_elsewhere(size_t size)
{
	size_t page = getpagesize();

	return (char *)allocate(size + SHIFTS * page) + getpid() * 97UL % SHIFTS * page;
}

char *block_of_lines(struct line line, size_t size)
{
	char *block = allocate(size);

	repeat_line(line, block, size);
	return block;
}
