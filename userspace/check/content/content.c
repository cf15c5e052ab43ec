// SPDX-License-Identifier: GPL-2.0-only
/* Finding the expected bytes at any offset of a stream, and the origin of any seeded bytes. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "content.h"
#include "lib/cli.h"

/* Any 16 bytes decode to some origin, so 8 more are needed to confirm one. */
#define PROOF_SIZE	24

struct content repeating_content(struct line pattern, bool self_locating)
{
	char *copies = allocated(malloc(pattern.size + MAX_BLOCK));

	repeat_line(pattern, copies, pattern.size + MAX_BLOCK);
	return (struct content){ .pattern = pattern, .copies = copies, .seed = UNKNOWN,
				 .self_locating = self_locating };
}

struct content seeded_content(uint64_t seed)
{
	return (struct content){ .seed = seed, .self_locating = true };
}

const char *content_at(const struct content *content, uint64_t position, size_t size,
		       struct scratch *scratch)
{
	size_t skipped = position % SECTOR;

	if (content->seed == UNKNOWN)
		return content->copies + position % content->pattern.size;
	make_sectors(content->seed, position / SECTOR, howmany(skipped + size, SECTOR),
		     scratch->bytes);
	return scratch->bytes + skipped;
}

bool find_origin(const char *bytes, size_t size, size_t last_start, struct origin *origin)
{
	struct scratch scratch;

	for (size_t start = 0; start <= last_start && start + PROOF_SIZE <= size; start++) {
		struct origin found = read_sector_start(bytes + start);
		struct content content = seeded_content(found.seed);

		if (found.offset == UNKNOWN || found.offset < start || found.seed == UNKNOWN)
			continue;
		found.offset -= start;
		if (!memcmp(bytes, content_at(&content, found.offset, size, &scratch), size)) {
			*origin = found;
			return true;
		}
	}
	return false;
}
