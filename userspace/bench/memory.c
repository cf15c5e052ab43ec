// SPDX-License-Identifier: GPL-2.0-only
/* Memory that pipes may point to, and so is never freed. */
#include <errno.h>
#include <sys/mman.h>

#include "bench.h"

/* Zeroed, and aligned to a page. */
void *allocate(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		fail(errno, "no memory for %zu bytes", size);
	return memory;
}

char *block_of_lines(struct line line, size_t size)
{
	char *block = allocate(size);

	repeat_line(line, block, size);
	return block;
}
