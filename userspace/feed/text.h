/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling words from the symbols around them, in UTF-8 or in any other bytes. */
#ifndef TEXT_H
#define TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define QUOTES		"'\"`´‘’‚“”„«»ʼ"
#define YES_OR_NO	"y|n|yes|no|or"
#define YES_WORDS	"y|yes|ja|oui|si|sí|是"
#define YES_LETTERS	"j|o|s"
#define NO_WORDS	"n|no|nein|non|否"
#define OPEN_QUESTIONS	"what|which|where|who|whom|whose|how|when|why|welche*|wie|wo|wohin|" \
			"quel*|où|combien|qué|cuál|dónde"
#define SECRETS		"passw*|passphrase*|pass phrase|passcode*|secret*|token*|api key*|" \
			"access key*|private key*|pin|otp|kennwort|mot de passe|contraseña|senha"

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
/* Whether it takes two columns, as Chinese and Japanese characters do. */
bool is_wide(const char *text);
bool has_letters(struct span span);
struct span trim(struct span span);
/* Copies it with one space for each run of blanks. @to has been filled from @start. */
char *squeeze(char *to, const char *start, struct span span);
/* Puts text in lower case, keeps each character's offset, and returns @text. */
char *fold(char *text);
/* Makes each kind of quote an apostrophe, and returns the new end. */
char *unify_quotes(char *text);
bool contains(struct span span, const char *text);
/* Whether the last character that is not blank is one of @set. */
bool ends_with_one_of(struct span span, const char *set);
/* Whether @at is between a pair of quotes in @span, no further off than a file's name is long. */
bool is_quoted(const char *at, struct span span);
/* Returns what stands before the next space, and leaves @span holding the rest. */
struct span take_token(struct span *span);
/* Whether it is one token with a dot or a slash between letters or digits, as a.txt is. */
bool is_file_name(struct span span);

/* These ignore the case of ASCII. */
bool equals(struct span span, const char *text);
/* Where @word stands in @span with no letter before it, nor after it if it must be @whole. */
const char *find_word(struct span span, const char *word, bool whole);
/* Whether any of @words, which bars divide, stands in @span. One that ends in * may go on. */
bool has_word(struct span span, const char *words);
/* Returns the first word of @span, which is left holding the rest. */
struct span take_word(struct span *span);
/* What follows the last of @signs that has a space and more text after it. */
struct span last_clause(struct span line, const char *signs);
/* "yes" for "y", "no" for "n", and otherwise @answer. */
const char *spell_out(const char *answer);
/* Whether @span is one of @words, but for its blanks and its case. */
bool is_among(struct span span, const char *words);
bool is_yes(const char *answer);
bool is_no(const char *answer);
bool is_yes_or_no(const char *answer);
bool names_a_secret(struct span span);

/* Adds the characters of @span that @counts, or all of them, to a hash. */
uint64_t digest(uint64_t hash, struct span span, bool (*counts)(const char *text));
/* A hash of the words that are not in brackets, nor among @ignored. It is 0 if there are none. */
uint64_t digest_subject(struct span span, const char *ignored);

#endif
