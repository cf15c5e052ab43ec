/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling words from the symbols around them, in UTF-8 or in any other bytes. */
#ifndef TEXT_H
#define TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
	const char *start, *end;
};

struct span span_of(const char *text);
size_t character_size(const char *text);
const char *previous_character(const char *text, const char *start);
/* Whether the character at @text is one of those in @set. */
bool is_one_of(const char *text, const char *set);
/* Spaces, and the lines of boxes. */
bool is_blank(const char *text);
bool is_letter(const char *text);
bool is_alphanumeric(const char *text);
bool has_letters(struct span span);
struct span trim(struct span span);
/* Copies it with one space for each run of blanks. @to has been filled from @start. */
char *squeeze(char *to, const char *start, struct span span);

/* These ignore the case of ASCII. */
bool equals(struct span span, const char *text);
/* Where @word stands in @span with no letter before it, nor after it if it must be @whole. */
const char *find_word(struct span span, const char *word, bool whole);
/* "yes" for "y", "no" for "n", and otherwise @answer. */
const char *spell_out(const char *answer);
bool is_yes_or_no(const char *answer);

/* Adds the characters of @span that @counts, or all of them, to a hash. */
uint64_t digest(uint64_t hash, struct span span, bool (*counts)(const char *text));

#endif
