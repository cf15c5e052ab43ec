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
static uint64_t locate(const struct content *content, const char *window)
{
	struct origin origin;
	const char *found;

	if (content->seed != UNKNOWN)
		return find_origin(window, SEEDED_WINDOW, SECTOR, &origin) &&
		       origin.seed == content->seed ? origin.offset : UNKNOWN;
	found = memmem(content->copies, content->pattern.size + WINDOW - 1, window, WINDOW);
	return found ? (uint64_t)(found - content->copies) : UNKNOWN;
}

/* Follows the @size bytes that arrived at @position, at or after the first wrong one. */
static void follow(struct evidence *wrong, const struct content *content, uint64_t position,
		   const char *bytes, size_t size)
{
	size_t taken = MIN(size, full_window(content) - wrong->window_size);
	struct scratch scratch;

	memcpy(wrong->window + wrong->window_size, bytes, taken);
	wrong->window_size += taken;
	if (wrong->window_size < full_window(content) || wrong->strayed)
		return;
	if (taken)
		wrong->resumes = locate(content, wrong->window);
	position += wrong->resumes - wrong->first;
	wrong->strayed = wrong->resumes == UNKNOWN ||
			 memcmp(bytes, content_at(content, position, size, &scratch), size);
}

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

	for (size_t i = memcmp(bytes, right, size) ? 0 : size; i < size; i++) {
		if (bytes[i] == right[i])
			continue;
		if (!wrong->count++)
			wrong->first = position + i;
		wrong->last = position + i;
		wrong->surplus[(unsigned char)bytes[i]]++;
		wrong->surplus[(unsigned char)right[i]]--;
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
	follow(wrong, content, position + start, bytes + start, size - start);
}

static bool are_the_right_bytes_elsewhere(const struct evidence *wrong)
{
	for (int value = 0; value < 256; value++)
		if (wrong->surplus[value])
			return false;
	return true;
}

/* Whether one jump, of just the difference in the totals, explains all from the first fault on. */
static bool is_one_jump(const struct evidence *wrong, const struct content *content,
			const struct result *result)
{
	uint64_t rest = result->received - wrong->first;
	char right[SEEDED_WINDOW];

	if (wrong->strayed || rest > result->expected)
		return false;
	copy_content(right, content, result->expected - rest, wrong->window_size);
	return !memcmp(wrong->window, right, wrong->window_size);
}

static void name(struct result *result, enum fault fault, uint64_t offset, uint64_t size)
{
	result->fault = fault;
	result->offset = offset;
	result->size = size;
}

static void name_by_totals(const struct evidence *wrong, const struct content *content,
			   struct result *result)
{
	uint64_t expected = result->expected, received = result->received;

	if (received < expected && is_one_jump(wrong, content, result))
		name(result, LOST, wrong->first, expected - received);
	else if (received > expected && is_one_jump(wrong, content, result))
		name(result, REPEATED, wrong->first, received - expected);
	else if (received == expected && are_the_right_bytes_elsewhere(wrong))
		name(result, OUT_OF_ORDER, wrong->first, wrong->last + 1 - wrong->first);
	/* If they are from elsewhere in the stream, a loss and a repeat may have cancelled out. */
	else if (received == expected && wrong->resumes == UNKNOWN)
		name(result, CHANGED, wrong->first, wrong->count);
}

/* After a jump every byte is in the wrong place, so ranges would say nothing. */
static void list_ranges(const struct ranges *ranges, struct result *result)
{
	bool useful = result->fault == CHANGED && ranges->count > 1;

	for (size_t i = 0; i < MIN(ranges->count, MAX_RANGES); i++)
		useful |= ranges->first[i].kind != OTHER_BYTES;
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
			name(result, RAN_ON, expected,
			     result->has_totals ? received - expected : UNKNOWN);
		else if (received < expected && expected != UNKNOWN)
			name(result, ENDED_EARLY, received, expected - received);
		return;
	}

	name(result, UNSURE, wrong->first, UNKNOWN);
	result->shown = MIN(wrong->window_size, WINDOW);
	memcpy(result->wrong, wrong->window, WINDOW);
	copy_content(result->right, content, wrong->first, WINDOW);
	if (find_origin(wrong->window, wrong->window_size, SECTOR, &origin) &&
	    origin.seed != content->seed)
		result->other_seed = origin.seed;
	if (content->self_locating && result->has_totals && compared == received)
		name_by_totals(wrong, content, result);
	note_sector(&wrong->ranges, content, compared - compared % SECTOR, compared % SECTOR);
	list_ranges(&wrong->ranges, result);
}
