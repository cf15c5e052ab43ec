// SPDX-License-Identifier: GPL-2.0-only
/*
 * The stream of --seed. People keep files of it, so it must never change.
 *
 * A sector is 64 little-endian words. The first two are its number and the seed, scrambled in a
 * way that can be undone, so no two sectors are alike. The others are a hash of those two.
 */
#include <endian.h>
#include <string.h>

#include "content.h"

#define WORDS	(SECTOR / sizeof(uint64_t))
#define ROUNDS	4
/* These are the first 64 bits of the fractions of the golden ratio and of the root of 3. */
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

void make_sectors(uint64_t seed, uint64_t first, size_t count, char *bytes)
{
	for (uint64_t number = first; number < first + count; number++, bytes += SECTOR) {
		uint64_t halves[2] = { number, seed }, counter;

		for (int round = 0; round < ROUNDS; round++)
			halves[round % 2] ^= mix(halves[1 - round % 2] + (round + 1) * STEP);
		put_word(bytes, 0, halves[0]);
		put_word(bytes, 1, halves[1]);
		counter = halves[0] + halves[1];
#pragma GCC unroll 8
		for (size_t i = 2; i < WORDS; i++)
			put_word(bytes, i, mix(counter += STEP));
	}
}

struct origin read_sector_start(const char *bytes)
{
	uint64_t halves[2] = { get_word(bytes, 0), get_word(bytes, 1) };

	for (int round = ROUNDS - 1; round >= 0; round--)
		halves[round % 2] ^= mix(halves[1 - round % 2] + (round + 1) * STEP);
	return (struct origin){ halves[1],
				halves[0] < UNKNOWN / SECTOR ? halves[0] * SECTOR : UNKNOWN };
}
