// SPDX-License-Identifier: GPL-2.0-only
/* The streams that a plain run and the trials feed. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "content.h"
#include "lib/cli.h"

#define LARGE_BLOCK	(128 << 10)

/*
 * Lines of letters, so that text tools can be checked too. The pattern is rotated so that a line
 * ends at @length. Users keep files of this stream, from --emit, so it must never change.
 */
struct content make_letters(uint64_t length)
{
	static const char letters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
	static char bytes[PERIOD];
	/* POSIX fixes this generator, so the stream is the same everywhere. */
	unsigned short state[3] = { 1, 2, 3 };

	for (int i = 1; i <= PERIOD; i++) {
		char letter = letters[nrand48(state) % (sizeof(letters) - 1)];
		bool ends_line = i % LINE_SIZE == 0 || i == PERIOD;

		bytes[(length + i - 1) % PERIOD] = ends_line ? '\n' : letter;
	}
	return repeating_content((struct line){ bytes, PERIOD }, true);
}

/* Every byte value in random order, and bytes that text mode alters. The last is no newline. */
struct content make_binary(uint64_t length)
{
	static const char troublesome[] = "\r\n\0\032\377\n\r";
	static char bytes[PERIOD];
	unsigned short state[3] = { 4, 5, 6 };

	for (int i = 0; i < PERIOD; i++)
		bytes[i] = nrand48(state) >> 8;
	memcpy(bytes + LINE_SIZE, troublesome, sizeof(troublesome));
	bytes[(length + PERIOD - 1) % PERIOD] = 'x';
	return repeating_content((struct line){ bytes, PERIOD }, true);
}

/* Valid UTF-8, with a byte order mark, CRLF, and characters of every length. */
struct content make_text(uint64_t length)
{
	static const char text[] = "\xef\xbb\xbfGrüße, 世界! 🙂\r\nDéjà vu: 5 €\r\n"
				   "Привет, мир 🌍🌎\r\n終わり\r\n";

	static_assert(sizeof(text) - 1 == TEXT_SIZE, "the trial needs whole characters");
	return repeating_content((struct line){ text, TEXT_SIZE }, true);
}

/* An ordinary line, one long line, and another ordinary line. */
struct content make_long_line(uint64_t length)
{
	char *bytes = allocated(malloc(length));
	struct content content;

	assert(length > AROUND_LINE(0));
	repeat_line(make_letters(0).pattern, bytes, length);
	for (uint64_t i = 0; i < length; i++) {
		if (bytes[i] == '\n')
			bytes[i] = '_';
	}
	bytes[LINE_SIZE - 1] = '\n';
	bytes[length - LINE_SIZE - 1] = '\n';
	bytes[length - 1] = '\n';
	content = repeating_content((struct line){ bytes, length }, true);
	content.line_length = length - AROUND_LINE(0);
	return content;
}

/*
 * Letters with three runs of zeros, which tempt a relay to make holes. The first run is aligned to
 * whole blocks, the second is not, and the third extends to the end of the stream.
 */
struct content make_zeros(uint64_t length)
{
	struct content letters = make_letters(0);
	char *bytes = allocated(malloc(length));

	assert(length > 6 * LARGE_BLOCK);
	repeat_line(letters.pattern, bytes, length);
	memset(bytes + LARGE_BLOCK, 0, LARGE_BLOCK);
	memset(bytes + 2 * LARGE_BLOCK + 1001, 0, 2 * LARGE_BLOCK + 7);
	memset(bytes + 5 * LARGE_BLOCK - 13, 0, length - (5 * LARGE_BLOCK - 13));
	return repeating_content((struct line){ bytes, length }, true);
}

struct content make_incompressible(uint64_t length)
{
	return seeded_content(1);
}
