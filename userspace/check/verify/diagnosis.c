// SPDX-License-Identifier: GPL-2.0-only
/* Naming the fault, from where the stream resumes after it and from the totals. */
#include <string.h>
#include <sys/param.h>

#include "diagnosis.h"

static size_t full_window(const struct content *content)
{
	return content->seed == UNKNOWN ? WINDOW : SEEDED_WINDOW;
}

/* Returns where in @content the window's bytes are, or UNKNOWN. */
static uint64_t locate_window(const struct content *content, const char *window)
{
	struct origin origin;
	const char *found;

	if (content->seed != UNKNOWN) {
		if (!find_origin(window, SEEDED_WINDOW, SECTOR, &origin))
			return UNKNOWN;
		return origin.seed == content->seed ? origin.offset : UNKNOWN;
	}
	found = memmem(content->copies, content->pattern.size + WINDOW - 1, window, WINDOW);
	return found ? (uint64_t)(found - content->copies) : UNKNOWN;
}

/*
 * Takes the @size bytes that arrived at @position, at or after the first wrong one. The first of
 * them fill the window, which shows where the stream resumes. The rest must continue from there.
 */
static void follow_after_fault(struct evidence *wrong, const struct content *content,
			       uint64_t position, const char *bytes, size_t size)
{
	size_t taken = MIN(size, full_window(content) - wrong->window_size);
	struct scratch scratch;
	uint64_t source;

	memcpy(wrong->window + wrong->window_size, bytes, taken);
	wrong->window_size += taken;
	if (wrong->window_size < full_window(content) || wrong->diverged)
		return;
	if (taken)
		wrong->resumes = locate_window(content, wrong->window);
	if (wrong->resumes == UNKNOWN) {
		wrong->diverged = true;
		return;
	}
	source = wrong->resumes + (position - wrong->first);
	if (memcmp(bytes, content_at(content, source, size, &scratch), size))
		wrong->diverged = true;
}

/* Collects the bytes into whole sectors, and examines each one as it is completed. */
static void gather_sectors(struct ranges *ranges, const struct content *content,
			   uint64_t position, const char *bytes, size_t size)
{
	for (size_t taken; size; bytes += taken, size -= taken) {
		taken = MIN(size, SECTOR - position % SECTOR);
		memcpy(ranges->sector + position % SECTOR, bytes, taken);
		position += taken;
		if (position % SECTOR == 0)
			note_sector(ranges, content, position - SECTOR, SECTOR);
	}
}

static void count_wrong_bytes(struct evidence *wrong, const struct content *content,
			      uint64_t position, const char *bytes, size_t size)
{
	struct scratch scratch;
	const char *right = content_at(content, position, size, &scratch);

	if (!memcmp(bytes, right, size))
		return;
	for (size_t i = 0; i < size; i++) {
		if (bytes[i] == right[i])
			continue;
		if (!wrong->count)
			wrong->first = position + i;
		wrong->count++;
		wrong->last = position + i;
		wrong->count_delta[(unsigned char)bytes[i]]++;
		wrong->count_delta[(unsigned char)right[i]]--;
	}
}

static void copy_content(char *to, const struct content *content, uint64_t position, size_t size)
{
	struct scratch scratch;

	memcpy(to, content_at(content, position, size, &scratch), size);
}

void note_bytes(struct evidence *wrong, const struct content *content, uint64_t position,
		const char *bytes, size_t size)
{
	size_t start;

	if (!wrong->count) {
		wrong->resumes = UNKNOWN;
		copy_content(wrong->ranges.sector, content, position - position % SECTOR, SECTOR);
	}
	count_wrong_bytes(wrong, content, position, bytes, size);
	gather_sectors(&wrong->ranges, content, position, bytes, size);
	start = MAX(wrong->first, position) - position;
	follow_after_fault(wrong, content, position + start, bytes + start, size - start);
}

/* Returns whether each byte value arrived exactly as often as it should have. */
static bool is_permutation(const struct evidence *wrong)
{
	for (int value = 0; value < 256; value++)
		if (wrong->count_delta[value])
			return false;
	return true;
}

/*
 * Returns whether a single jump in the stream, by the difference between the totals, explains every
 * byte from the first wrong one on.
 */
static bool is_one_jump(const struct evidence *wrong, const struct content *content,
			const struct result *result)
{
	uint64_t rest = result->received - wrong->first;
	char right[SEEDED_WINDOW];

	if (wrong->diverged || rest > result->expected)
		return false;
	copy_content(right, content, result->expected - rest, wrong->window_size);
	return !memcmp(wrong->window, right, wrong->window_size);
}

static void set_fault(struct result *result, enum fault fault, uint64_t offset, uint64_t size)
{
	result->fault = fault;
	result->offset = offset;
	result->size = size;
}

static void classify_by_totals(const struct evidence *wrong, const struct content *content,
			       struct result *result)
{
	uint64_t expected = result->expected, received = result->received;

	if (received < expected && is_one_jump(wrong, content, result))
		set_fault(result, LOST, wrong->first, expected - received);
	else if (received > expected && is_one_jump(wrong, content, result))
		set_fault(result, REPEATED, wrong->first, received - expected);
	else if (received == expected && is_permutation(wrong))
		set_fault(result, OUT_OF_ORDER, wrong->first, wrong->last + 1 - wrong->first);
	/* If they are from elsewhere in the stream, a loss and a repeat may have cancelled out. */
	else if (received == expected && wrong->resumes == UNKNOWN)
		set_fault(result, CHANGED, wrong->first, wrong->count);
}

/*
 * Adds the ranges to @result if they say more than its fault does. After a loss or a repeat, every
 * byte is in the wrong place, so they would not.
 */
static void list_ranges(const struct ranges *ranges, struct result *result)
{
	bool useful = result->fault == CHANGED && ranges->count > 1;

	for (size_t i = 0; i < MIN(ranges->count, MAX_RANGES); i++) {
		if (ranges->first[i].kind != OTHER_BYTES)
			useful = true;
	}
	if (!useful || result->fault == LOST || result->fault == REPEATED)
		return;
	memcpy(result->ranges, ranges->first, sizeof(result->ranges));
	result->range_count = ranges->count;
}

void diagnose(struct evidence *wrong, const struct content *content, uint64_t compared,
	      struct result *result)
{
	uint64_t expected = result->expected, received = result->received;
	struct origin origin;

	result->other_seed = UNKNOWN;
	if (!wrong->count || wrong->first >= expected) {
		if (received > expected)
			set_fault(result, RAN_ON, expected,
				  result->has_totals ? received - expected : UNKNOWN);
		else if (received < expected && expected != UNKNOWN)
			set_fault(result, ENDED_EARLY, received, expected - received);
		return;
	}

	set_fault(result, UNSURE, wrong->first, UNKNOWN);
	result->shown = MIN(wrong->window_size, WINDOW);
	memcpy(result->wrong, wrong->window, WINDOW);
	copy_content(result->right, content, wrong->first, WINDOW);
	if (find_origin(wrong->window, wrong->window_size, SECTOR, &origin) &&
	    origin.seed != content->seed)
		result->other_seed = origin.seed;
	if (content->self_locating && result->has_totals && compared == received)
		classify_by_totals(wrong, content, result);
	note_sector(&wrong->ranges, content, compared - compared % SECTOR, compared % SECTOR);
	list_ranges(&wrong->ranges, result);
}
