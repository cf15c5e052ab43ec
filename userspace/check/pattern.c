// SPDX-License-Identifier: GPL-2.0-only
/* A pattern in which each place can be told from every other. */
#include <stdlib.h>

#include "check.h"

#define LINE_SIZE	64

/* Lines of letters, so that tools for text can be checked too. At @length, a line ends. */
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
