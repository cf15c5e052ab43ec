/* SPDX-License-Identifier: GPL-2.0-only */
/* Give standard output a copy of the stream from @position on. Writes return as write() does. */
#ifndef COPY_H
#define COPY_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "line.h"

#define WRITE_SIZE	(128 << 10)

/* @limit is WRITE_SIZE at most. */
ssize_t write_lines(struct line line, uint64_t position, size_t limit);

/* False if the output has no offset, and so no blocks to write. */
bool find_blocks(uint64_t position);
ssize_t write_blocks(struct line line, uint64_t position);

#endif
