/* SPDX-License-Identifier: GPL-2.0-only */
/* The expected bytes of a stream: a repeating pattern, or sectors generated from a seed. */
#ifndef CHECK_CONTENT_H
#define CHECK_CONTENT_H

#include <stdint.h>

#include "lib/line.h"

/* This stands for any count, offset or seed that is not known. */
#define UNKNOWN		UINT64_MAX
/* The length of the usual pattern. It is a prime, so no common buffer size is a multiple of it. */
#define PERIOD		65521
/* Any run of this many bytes occurs only once in a period, and so identifies its offset. */
#define WINDOW		16
/* A seeded stream consists of sectors of this size. Each starts with its own seed and number. */
#define SECTOR		512
/* Any run of this many seeded bytes holds enough of a sector's start to identify its origin. */
#define SEEDED_WINDOW	(SECTOR + 32)
/* The most that is read and compared at once. */
#define MAX_BLOCK	(32 << 10)
/* The length of the pattern of make_text(). */
#define TEXT_SIZE	86
/* The size of an ordinary line, with its newline. */
#define LINE_SIZE	64
/* The size of a stream that has a line of @length bytes, its newline, and a line on each side. */
#define AROUND_LINE(length)	((length) + 1 + 2 * LINE_SIZE)

struct content {
	struct line pattern;	/* empty if there is a seed */
	const char *copies;	/* the pattern, repeated so that a block can start anywhere in it */
	uint64_t seed;		/* UNKNOWN if there is a pattern */
	bool self_locating;	/* a short run of bytes identifies its own offset */
	uint64_t line_length;	/* of its one long line, without the newline, or 0 */
};

/* A position in a seeded stream. */
struct origin {
	uint64_t seed, offset;
};

/* A buffer in which content_at() can generate seeded bytes. */
struct scratch {
	char bytes[MAX_BLOCK + 2 * SECTOR] __attribute__((aligned(64)));
};

/* content.c */
struct content repeating_content(struct line pattern, bool self_locating);
struct content seeded_content(uint64_t seed);
/* Returns the @size bytes at @position, at most MAX_BLOCK. Only a seeded stream uses @scratch. */
const char *content_at(const struct content *content, uint64_t position, size_t size,
		       struct scratch *scratch);
/*
 * Finds the seeded stream, and the offset in it, that these bytes come from. A sector must start
 * at an index from 0 to @last_start in @bytes. Returns false if no seeded stream matches.
 */
bool find_origin(const char *bytes, size_t size, size_t last_start, struct origin *origin);

/* seeded.c */
/* Writes @count sectors to @bytes, from sector number @first on. */
void make_sectors(uint64_t seed, uint64_t first, size_t count, char *bytes);
/* Decodes the first 16 bytes of a sector. Any bytes decode to some origin, so confirm it. */
struct origin read_sector_start(const char *bytes);

/* patterns.c: each makes the content of a stream of @length bytes. */
struct content make_letters(uint64_t length);
struct content make_binary(uint64_t length);
struct content make_text(uint64_t length);
struct content make_long_line(uint64_t length);
struct content make_zeros(uint64_t length);
struct content make_incompressible(uint64_t length);

#endif
