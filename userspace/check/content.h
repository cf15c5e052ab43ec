/* SPDX-License-Identifier: GPL-2.0-only */
/* The bytes of a stream: a pattern that repeats, or sectors that are made from a seed. */
#ifndef CONTENT_H
#define CONTENT_H

#include <stdint.h>

#include "lib/line.h"

/* It stands for any count, offset or seed that is not known. */
#define UNKNOWN		UINT64_MAX
/* A period is a prime, so that no size that programs like is a whole number of them. */
#define PERIOD		65521
/* Any run of this many bytes is found only once in a period. */
#define WINDOW		16
#define SECTOR		512
/* Any run of this many seeded bytes holds enough of a sector's start to tell its origin. */
#define SEEDED_WINDOW	(SECTOR + 32)
/* The most that is read and compared at once. */
#define SPAN		(32 << 10)
#define TEXT_SIZE	86
/* The size of an ordinary line, with its newline. */
#define LINE_SIZE	64
/* The size of a stream that has a line of @length bytes, its newline, and a line on each side. */
#define AROUND_LINE(length)	((length) + 1 + 2 * LINE_SIZE)

struct content {
	struct line pattern;	/* empty if there is a seed */
	const char *copies;	/* of the pattern: enough for a SPAN from any place */
	uint64_t seed;		/* or UNKNOWN */
	bool self_locating;	/* a short run of bytes tells its own offset */
	uint64_t line_length;	/* of its one long line, without the newline, or 0 */
};

struct origin {
	uint64_t seed, offset;
};

/* Seeded bytes are made here. */
struct scratch {
	char bytes[SPAN + 2 * SECTOR] __attribute__((aligned(64)));
};

/* content.c */
struct content repeating_content(struct line pattern, bool self_locating);
struct content seeded_content(uint64_t seed);
/* Returns @size bytes, a SPAN at most, from @position on. */
const char *content_at(const struct content *content, uint64_t position, size_t size,
		       struct scratch *scratch);
/* Finds the seeded stream, and the place in it, that has all of these bytes. */
bool find_origin(const char *bytes, size_t size, size_t last_start, struct origin *origin);

/* seeded.c */
void make_sectors(uint64_t seed, uint64_t first, size_t count, char *bytes);
/* What the 16 bytes at the start of a sector say. Any bytes say something. */
struct origin read_sector_start(const char *bytes);

/* pattern.c: each makes the content of a stream of @length bytes. */
struct content make_letters(uint64_t length);
struct content make_binary(uint64_t length);
struct content make_text(uint64_t length);
struct content make_long_line(uint64_t length);
struct content make_zeros(uint64_t length);
struct content make_noise(uint64_t length);

#endif
