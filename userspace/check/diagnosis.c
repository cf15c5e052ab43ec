// SPDX-License-Identifier: GPL-2.0-only
/* Naming the fault, from where the stream resumes after it and from the totals. */
#include <string.h>
#include <sys/param.h>

#include "check.h"

/* Follow the @size bytes that arrived at @position, at or after the first wrong one. */
static void follow(struct checker *checker, uint64_t position, const char *bytes, size_t size)
{
	struct evidence *wrong = &checker->wrong;
	size_t taken = MIN(size, WINDOW - wrong->window_size);

	memcpy(wrong->window + wrong->window_size, bytes, taken);
	wrong->window_size += taken;
	if (wrong->window_size < WINDOW)
		return;
	if (taken) {
		const char *found = memmem(checker->copies, checker->pattern.size + WINDOW - 1,
					   wrong->window, WINDOW);

		wrong->resumes = found ? (uint64_t)(found - checker->copies) : UNKNOWN_LENGTH;
	}
	wrong->strayed |= wrong->resumes == UNKNOWN_LENGTH ||
		memcmp(bytes, right_bytes(checker, wrong->resumes + position - wrong->first), size);
}

/* For the bytes that follow those received, if they or any earlier ones hold a wrong one. */
void note_wrong_bytes(struct checker *checker, const char *bytes, size_t size)
{
	const char *right = right_bytes(checker, checker->received);
	struct evidence *wrong = &checker->wrong;
	size_t start = 0;

	if (!wrong->count) {
		while (bytes[start] == right[start])
			start++;
		wrong->first = checker->received + start;
		wrong->resumes = UNKNOWN_LENGTH;
	}
	for (size_t i = start; i < size; i++) {
		if (bytes[i] == right[i])
			continue;
		wrong->count++;
		wrong->last = checker->received + i;
		wrong->surplus[(unsigned char)bytes[i]]++;
		wrong->surplus[(unsigned char)right[i]]--;
	}
	follow(checker, checker->received + start, bytes + start, size - start);
}

static bool are_the_right_bytes_elsewhere(const struct evidence *wrong)
{
	for (int value = 0; value < 256; value++)
		if (wrong->surplus[value])
			return false;
	return true;
}

/* Whether one jump, of just the difference in the totals, explains all from the first fault on. */
static bool is_one_jump(const struct checker *checker, const struct result *result)
{
	const struct evidence *wrong = &checker->wrong;
	uint64_t rest = result->received - wrong->first;

	return !wrong->strayed && rest <= result->expected &&
	       !memcmp(wrong->window, right_bytes(checker, result->expected - rest),
		       wrong->window_size);
}

static void name(struct result *result, enum fault fault, uint64_t offset, uint64_t size)
{
	result->fault = fault;
	result->offset = offset;
	result->size = size;
}

void diagnose(const struct checker *checker, bool telling, struct result *result)
{
	const struct evidence *wrong = &checker->wrong;
	uint64_t expected = result->expected, received = result->received;
	uint64_t spoilt = check_cache(checker);

	if (spoilt != UNKNOWN_LENGTH) {
		name(result, CACHE_CHANGED, spoilt, UNKNOWN_LENGTH);
		return;
	}
	if (!wrong->count || wrong->first >= expected) {
		if (received > expected)
			name(result, RAN_ON, expected, received - expected);
		else if (received < expected && expected != UNKNOWN_LENGTH)
			name(result, ENDED_EARLY, received, expected - received);
		return;
	}

	name(result, UNSURE, wrong->first, UNKNOWN_LENGTH);
	result->shown = wrong->window_size;
	memcpy(result->wrong, wrong->window, WINDOW);
	memcpy(result->right, right_bytes(checker, wrong->first), WINDOW);
	if (!telling || !result->has_totals)
		return;
	if (received < expected && is_one_jump(checker, result))
		name(result, LOST, wrong->first, expected - received);
	else if (received > expected && is_one_jump(checker, result))
		name(result, REPEATED, wrong->first, received - expected);
	else if (received == expected && are_the_right_bytes_elsewhere(wrong))
		name(result, OUT_OF_ORDER, wrong->first, wrong->last + 1 - wrong->first);
	/* If they are from elsewhere in the stream, a loss and a repeat may have cancelled out. */
	else if (received == expected && wrong->resumes == UNKNOWN_LENGTH)
		name(result, CHANGED, wrong->first, wrong->count);
}
