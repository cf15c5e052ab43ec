/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Recording wrong bytes in a fixed amount of memory, and naming their fault. Nothing here makes a
 * system call.
 */
#ifndef CHECK_DIAGNOSIS_H
#define CHECK_DIAGNOSIS_H

#include "check/result.h"

/* The damaged ranges that have been found so far. */
struct ranges {
	struct range first[MAX_RANGES];
	struct range last;		/* the latest one, which may still grow */
	uint64_t count;
	uint64_t end;			/* the length of the stream, or 0 if that is not known */
	char sector[SECTOR];		/* what has arrived of the current sector */
	char recent[3 * SECTOR];	/* the last three damaged sectors, oldest first */
};

struct evidence {
	uint64_t count;			/* of the wrong bytes */
	uint64_t first, last;		/* the offsets of the first and the last wrong byte */
	int64_t count_delta[256];	/* for each byte value: times received minus expected */
	char window[SEEDED_WINDOW];	/* the received bytes, from the first wrong one on */
	size_t window_size;
	uint64_t resumes;		/* where @window is in the expected stream, or UNKNOWN */
	bool diverged;			/* later bytes did not continue from @resumes */
	struct ranges ranges;
};

/* ranges.c: records the damage in @ranges->sector, which holds the @size bytes at @offset. */
void note_sector(struct ranges *ranges, const struct content *content, uint64_t offset,
		 size_t size);

/* diagnosis.c */
/* Call this for the block that holds the first wrong byte, and for every block after it. */
void note_bytes(struct evidence *wrong, const struct content *content, uint64_t position,
		const char *bytes, size_t size);
/*
 * Sets the fault in @result, whose totals the caller has set. @compared is how many bytes were
 * checked, which is fewer than were received if an excess was only counted.
 */
void diagnose(struct evidence *wrong, const struct content *content, uint64_t compared,
	      struct result *result);

#endif
