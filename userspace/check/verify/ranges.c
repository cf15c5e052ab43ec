// SPDX-License-Identifier: GPL-2.0-only
/* Sorting damaged bytes into ranges, by what was found in their place. */
#include <string.h>
#include <sys/param.h>

#include "diagnosis.h"

static bool are_zeros(const char *bytes, size_t size)
{
	return !*bytes && !memcmp(bytes, bytes + 1, size - 1);
}

/* A few zeros among other damage may be a coincidence, and so are not a hole. */
static bool may_be_chance(struct range range)
{
	return range.kind == OTHER_BYTES || (range.kind == ZEROS && range.size < WINDOW);
}

/*
 * Returns whether @next extends @last. A small gap is allowed, because some wrong bytes equal the
 * expected ones by chance, although never a whole WINDOW of them in a row.
 */
static bool continues(struct range last, struct range next)
{
	uint64_t gap = next.offset - (last.offset + last.size);

	if (gap >= WINDOW)
		return false;
	if (next.kind != last.kind)
		return may_be_chance(last) && may_be_chance(next);
	if (!has_origin(&next))
		return true;
	if (next.origin.seed != last.origin.seed)
		return false;
	return next.origin.offset - last.origin.offset == next.offset - last.offset;
}

static void add_range(struct ranges *ranges, struct range next)
{
	struct range *last = &ranges->last;

	/* Bytes past the end of the stream are an excess, and not damage. */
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

static void set_origin(struct range *range, const struct content *content, struct origin origin)
{
	range->origin = origin;
	range->kind = origin.seed == content->seed ? MISPLACED : OTHER_SEED;
}

/*
 * Tries to find the origin of @run, whose bytes are at @bytes in @ranges->recent. Bytes that moved
 * by a fraction of a sector show their origin only where one of their own sectors begins. So a run
 * may take its origin from the range before it, or give that range one.
 */
static void trace_run(struct ranges *ranges, const struct content *content, struct range *run,
		      const char *bytes)
{
	struct range *last = &ranges->last;
	uint64_t lead = run->offset - last->offset;
	bool follows = ranges->count && lead - last->size < WINDOW;
	struct origin origin = { last->origin.seed, last->origin.offset + lead };
	struct content source = seeded_content(origin.seed);
	struct scratch scratch;

	if (follows && has_origin(last) &&
	    !memcmp(bytes, content_at(&source, origin.offset, run->size, &scratch), run->size)) {
		set_origin(run, content, origin);
	} else if (follows && !has_origin(last) && lead <= 2 * SECTOR &&
		   find_origin(bytes - lead, lead + run->size, SECTOR, &origin)) {
		set_origin(last, content, origin);
		origin.offset += lead;
		set_origin(run, content, origin);
	} else if (find_origin(bytes, run->size, SECTOR, &origin)) {
		set_origin(run, content, origin);
	}
}

/* Returns the end of the run of wrong bytes at @start, which may enclose a few right ones. */
static size_t find_end_of_run(const char *bytes, const char *right, size_t start, size_t size)
{
	size_t end = start + 1;

	for (size_t i = end; i < size && i < end + WINDOW; i++) {
		if (bytes[i] != right[i])
			end = i + 1;
	}
	return end;
}

/* Adds a range for each run of wrong bytes in the latest damaged sector. */
static void add_runs(struct ranges *ranges, const struct content *content, const char *right,
		     uint64_t offset, size_t size)
{
	const char *bytes = ranges->recent + 2 * SECTOR;
	struct range run;

	for (size_t start = 0, end; start < size; start = end) {
		end = start + 1;
		if (bytes[start] == right[start])
			continue;
		end = find_end_of_run(bytes, right, start, size);
		run = (struct range){
			.kind = are_zeros(bytes + start, end - start) ? ZEROS : OTHER_BYTES,
			.offset = offset + start, .size = end - start };
		if (may_be_chance(run))
			trace_run(ranges, content, &run, bytes + start);
		add_range(ranges, run);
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
	memmove(ranges->recent, ranges->recent + SECTOR, 2 * SECTOR);
	memcpy(ranges->recent + 2 * SECTOR, ranges->sector, size);
	if (find_origin(ranges->sector, size, 0, &whole.origin))
		set_origin(&whole, content, whole.origin);
	/* The previous range may be the start of the same misplaced bytes. */
	if (whole.kind != ZEROS)
		trace_run(ranges, content, &whole, ranges->recent + 2 * SECTOR);
	if (whole.kind != ZEROS || are_zeros(ranges->sector, size))
		add_range(ranges, whole);
	else
		add_runs(ranges, content, right, offset, size);
}
