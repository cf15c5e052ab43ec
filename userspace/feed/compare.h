/* SPDX-License-Identifier: GPL-2.0-only */
/* Comparing the text of a rule with the text of a screen. */
#ifndef COMPARE_H
#define COMPARE_H

#include "text.h"

/* Normalized text has neither of these, so they are free to use in a pattern. */
#define GAP		'\n'	/* any text; it divides the pattern into pieces */
#define WILDCARD	'\t'	/* any part of one word, or of one name in quotes */

/*
 * Appends @text at @to, with its escapes decoded, one kind of quote, and one space for each run of
 * blanks. The copy is never longer. @start is the start of @to's buffer. Returns the new end.
 */
char *normalize(char *to, const char *start, struct span text);
/*
 * Finds as many pieces of @pattern as @text has, in order, and returns the rest of the pattern.
 * @text is advanced past them. If @whole, each piece must be whole words, as judged in @context,
 * which is the text around it.
 */
const char *find_pieces(const char *pattern, struct span *text, struct span context, bool whole);
bool has_pattern(const char *pattern, struct span text, struct span context, bool whole);
/* Returns the first piece of @pattern, and advances @pattern past it and its gap. */
struct span take_piece(const char **pattern);
/*
 * Returns a copy of @piece, which the caller frees, with gaps in place of its quotes. It then
 * also matches a name that has no quotes, or has a folder inside them.
 */
char *loosen_quotes(struct span piece);

#endif
