/* SPDX-License-Identifier: GPL-2.0-only */
/* Noting wrong bytes in a fixed space, and naming their fault. Nothing here makes a system call. */
#ifndef DIAGNOSIS_H
#define DIAGNOSIS_H

#include "result.h"

struct ranges {
	struct range first[MAX_RANGES], last;
	uint64_t count;
	uint64_t end;			/* of the stream, or 0 if that is not known */
	char sector[SECTOR];		/* what has come of the current one */
	char recent[3 * SECTOR];	/* the last three damaged ones */
};

struct evidence {
	uint64_t count, first, last;	/* of the wrong bytes */
	int64_t surplus[256];		/* for each byte value: how many more came than should */
	char window[SEEDED_WINDOW];	/* what came, from the first wrong byte on */
	size_t window_size;
	uint64_t resumes;		/* where the window is in the stream, or UNKNOWN */
	bool strayed;			/* later bytes did not follow on from there */
	struct ranges ranges;
};

/* ranges.c: @ranges->sector has the @size bytes that came at @offset. */
void note_sector(struct ranges *ranges, const struct content *content, uint64_t offset,
		 size_t size);

/* diagnosis.c: give it all the bytes, from a piece that holds the first wrong one on. */
void note_bytes(struct evidence *wrong, const struct content *content, uint64_t position,
		const char *bytes, size_t size);
/* @compared bytes were noted or right. @result has the totals, and gets the fault. */
void diagnose(struct evidence *wrong, const struct content *content, uint64_t compared,
	      struct result *result);

#endif
