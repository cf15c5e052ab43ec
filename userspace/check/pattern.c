// SPDX-License-Identifier: GPL-2.0-only
/* Patterns in which each place can be told from every other. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

#define LINE_SIZE	64

/*
 * Lines of letters, so that tools for text can be checked too. At @length, a line ends.
 * People keep files of this, from --emit, so it must never change.
 */
struct line make_telling_pattern(uint64_t length)
{
	static const char letters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
	static char bytes[PERIOD];
	/* POSIX fixes this generator, so the stream is the same everywhere. */
	unsigned short state[3] = { 1, 2, 3 };

	for (int i = 1; i <= PERIOD; i++) {
		char letter = letters[nrand48(state) % (sizeof(letters) - 1)];

		bytes[(length + i - 1) % PERIOD] = i % LINE_SIZE && i < PERIOD ? letter : '\n';
	}
	return (struct line){ bytes, PERIOD };
}

/* Every value, in no order, and no newline at @length. */
struct line make_binary_pattern(uint64_t length)
{
	static const char awkward[] = "\r\n\0\032\377\n\r";
	static char bytes[PERIOD];
	unsigned short state[3] = { 4, 5, 6 };

	for (int i = 0; i < PERIOD; i++)
		bytes[i] = nrand48(state) >> 8;
	memcpy(bytes + LINE_SIZE, awkward, sizeof(awkward));
	bytes[(length + PERIOD - 1) % PERIOD] = 'x';
	return (struct line){ bytes, PERIOD };
}

/* Valid UTF-8, with characters of every size. It has TEXT_SIZE bytes. */
struct line make_text_pattern(uint64_t length)
{
	static const char text[] = "Grüße, 世界! 🙂\r\nDéjà vu: 5 €\r\n"
				   "Привет, мир 🌍🌎\r\n終わり\r\n";

	static_assert(sizeof(text) - 1 == TEXT_SIZE, "the trial needs whole characters");
	return (struct line){ text, TEXT_SIZE };
}
