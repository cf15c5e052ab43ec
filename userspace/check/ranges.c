// SPDX-License-Identifier: GPL-2.0-only
/* Sorting damaged bytes into ranges, by what was found in their place. */
#include <string.h>
#include <sys/param.h>

#include "diagnosis.h"

static bool are_zeros(const char *bytes, size_t size)
{
	return !*bytes && !memcmp(bytes, bytes + 1, size - 1);
}

/* A few zeros among other damage are chance. */
static bool may_be_chance(struct range range)
{
	return range.kind == OTHER_BYTES || (range.kind == ZEROS && range.size < WINDOW);
}

/* Some wrong bytes equal the right ones by chance, but never a WINDOW of them in a row. */
static bool continues(struct range last, struct range next)
{
	if (next.offset - (last.offset + last.size) >= WINDOW)
		return false;
	if (next.kind != last.kind)
		return may_be_chance(last) && may_be_chance(next);
	return next.kind == OTHER_BYTES || next.kind == ZEROS ||
	       (next.origin.seed == last.origin.seed &&
		next.origin.offset - last.origin.offset == next.offset - last.offset);
}

static void add_range(struct ranges *ranges, struct range next)
{
	struct range *last = &ranges->last;

	/* Bytes past the end are too many, and not damaged. */
	if (ranges->end && next.offset >= ranges->end)
		return;
	if (ranges->end)
		next.size = MIN(next.size, ranges->end - next.offset);
	if (ranges->count && continues(*last, next)) {
		if (next.kind != last->kind ||
		    (next.kind == ZEROS && next.offset != last->offset + last->size))
			last->kind = OTHER_BYTES;
		last->size = next.offset + next.size - last->offset;
	} else {
		*last = next;
		ranges->count++;
	}
	if (ranges->count <= MAX_RANGES)
		ranges->first[ranges->count - 1] = *last;
}

static void add_runs(struct ranges *ranges, const char *right, uint64_t offset, size_t size)
{
	const char *bytes = ranges->sector;

	for (size_t start = 0, end; start < size; start = end) {
		end = start + 1;
		if (bytes[start] == right[start])
			continue;
		for (size_t i = end; i < size && i < end + WINDOW; i++)
			end = bytes[i] == right[i] ? end : i + 1;
		add_range(ranges, (struct range){
			.kind = are_zeros(bytes + start, end - start) ? ZEROS : OTHER_BYTES,
			.offset = offset + start, .size = end - start });
	}
}

void note_sector(struct ranges *ranges, const struct content *content, uint64_t offset,
		 size_t size)
{
	struct range whole = { .kind = ZEROS, .offset = offset, .size = size };
	struct scratch scratch;
	const char *right = content_at(content, offset, size, &scratch);

	if (!memcmp(ranges->sector, right, size))
		return;
	if (find_origin(ranges->sector, size, 0, &whole.origin))
		whole.kind = whole.origin.seed == content->seed ? MISPLACED : OTHER_SEED;
	if (whole.kind != ZEROS || are_zeros(ranges->sector, size))
		add_range(ranges, whole);
	else
		add_runs(ranges, right, offset, size);
}
