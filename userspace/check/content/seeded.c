// SPDX-License-Identifier: GPL-2.0-only
/*
 * The stream of --seed. Users keep files of it, so it must never change.
 *
 * A sector is 64 little-endian words. The first two are its number and the seed, scrambled by a
 * Feistel network. That can be reversed, so no two sectors are alike, and each identifies its
 * origin. The other words are a hash of those two.
 */
#include <endian.h>
#include <string.h>

#include "content.h"

#define WORDS	(SECTOR / sizeof(uint64_t))
#define ROUNDS	4
/* The first 64 bits of the fractional parts of the golden ratio and of the square root of 3. */
#define STEP	0x9e3779b97f4a7c15ULL
#define FACTOR	0xbb67ae8584caa73bULL

static uint64_t mix(uint64_t word)
{
	word = (word ^ word >> 32) * FACTOR;
	return word ^ word >> 32;
}

static void put_word(char *bytes, size_t index, uint64_t word)
{
	word = htole64(word);
	memcpy(bytes + index * sizeof(word), &word, sizeof(word));
}

static uint64_t get_word(const char *bytes, size_t index)
{
	uint64_t word;

	memcpy(&word, bytes + index * sizeof(word), sizeof(word));
	return le64toh(word);
}

/* One round of the Feistel network. It is its own inverse. */
static void apply_round(uint64_t halves[2], int round)
{
	int target = round % 2;

	halves[target] ^= mix(halves[1 - target] + (round + 1) * STEP);
}

void make_sectors(uint64_t seed, uint64_t first, size_t count, char *bytes)
{
	for (uint64_t number = first; number < first + count; number++, bytes += SECTOR) {
		uint64_t halves[2] = { number, seed }, counter;

		for (int round = 0; round < ROUNDS; round++)
			apply_round(halves, round);
		put_word(bytes, 0, halves[0]);
		put_word(bytes, 1, halves[1]);
		counter = halves[0] + halves[1];
#pragma GCC unroll 8
		for (size_t i = 2; i < WORDS; i++) {
			counter += STEP;
			put_word(bytes, i, mix(counter));
		}
	}
}

struct origin read_sector_start(const char *bytes)
{
	uint64_t halves[2] = { get_word(bytes, 0), get_word(bytes, 1) };
	struct origin origin = { .offset = UNKNOWN };

	for (int round = ROUNDS - 1; round >= 0; round--)
		apply_round(halves, round);
	origin.seed = halves[1];
	if (halves[0] < UNKNOWN / SECTOR)
		origin.offset = halves[0] * SECTOR;
	return origin;
}
