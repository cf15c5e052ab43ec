/* SPDX-License-Identifier: GPL-2.0-only */
/* Helpers for characters, words and quotes. Text is usually UTF-8, but may be any bytes. */
#ifndef TEXT_H
#define TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define QUOTES		"'\"`´‘’‚“”„«»ʼ"

/* These are word lists for has_word(). */
#define YES_OR_NO	"y|n|yes|no|or"
#define YES_WORDS	"y|yes|ja|oui|si|sí|是"
#define YES_LETTERS	"j|o|s"
#define NO_WORDS	"n|no|nein|non|否"
#define OPEN_QUESTIONS	"what|which|where|who|whom|whose|how|when|why|welche*|wie|wo|wohin|" \
			"quel*|où|combien|qué|cuál|dónde"
#define SECRETS		"passw*|passphrase*|pass phrase|passcode*|secret*|token*|api key*|" \
			"access key*|private key*|pin|otp|kennwort|mot de passe|contraseña|senha"

/* A part of a null-terminated string. @end points just past its last byte. */
struct span {
	const char *start, *end;
};

struct span span_of(const char *text);
/* Returns the text after @prefix if @text starts with it, and otherwise @text. */
const char *skip_prefix(const char *text, const char *prefix);
/* Returns the size in bytes of the character at @text. It is 1 for invalid UTF-8. */
size_t character_size(const char *text);
/* Returns the character before @text, without looking further back than @start. */
const char *previous_character(const char *text, const char *start);
/* Whether the character at @text is one of those in @set. */
bool is_one_of(const char *text, const char *set);
/* Whether the character is a space, a control character or a box-drawing character. */
bool is_blank(const char *text);
bool is_letter(const char *text);
bool is_alphanumeric(const char *text);
/* Whether the character takes two columns, as Chinese and Japanese characters do. */
bool is_wide(const char *text);
bool has_letters(struct span span);
bool has_alphanumerics(struct span span);
struct span trim(struct span span);
/*
 * Appends @span at @to, with one space for each run of blanks, and returns the new end. @start is
 * the start of the buffer that @to points into.
 */
char *collapse_blanks(char *to, const char *start, struct span span);
/* Converts @text to lower case in place, without changing any offset, and returns it. */
char *fold_case(char *text);
/* Replaces every kind of quote with an apostrophe, in place, and returns the new end. */
char *unify_quotes(char *text);
bool contains(struct span span, const char *text);
/* Whether the last character that is not blank is one of @set. */
bool ends_with_one_of(struct span span, const char *set);
/* Whether @at is between a pair of quotes in @span, each at most NAME_MAX bytes away. */
bool is_quoted(const char *at, struct span span);
/* Returns the text before the next space, and removes it from @span. */
struct span take_token(struct span *span);
/* Whether @span is one token with a dot or a slash between letters or digits, as a.txt is. */
bool is_file_name(struct span span);

/* The functions in this group ignore the case of ASCII letters. */
bool equals(struct span span, const char *text);
/* Finds @word at the start of a word in @span. If @whole, the word must also end with it. */
const char *find_word(struct span span, const char *word, bool whole);
/* Whether @span has any of @words, which are separated by '|'. One that ends in * is a prefix. */
bool has_word(struct span span, const char *words);
/* Returns the first run of letters and digits, and removes everything up to its end from @span. */
struct span take_word(struct span *span);
/* Returns the text after the last of @signs that is followed by a space and a letter. */
struct span last_clause(struct span line, const char *signs);
/* Returns "yes" for "y", "no" for "n", and otherwise @answer. */
const char *spell_out(const char *answer);
/* Whether all of @span, without the blanks around it, is one of @words. */
bool is_among(struct span span, const char *words);
bool is_yes(const char *answer);
bool is_no(const char *answer);
bool is_yes_or_no(const char *answer);
/* Whether @span mentions a password, a token or another secret. */
bool names_a_secret(struct span span);

/* Adds the characters of @span that pass @filter to @hash. A NULL filter passes all of them. */
uint64_t hash_text(uint64_t hash, struct span span, bool (*filter)(const char *text));
/* Hashes the words that are neither in brackets nor among @ignored. Returns 0 if there are none. */
uint64_t hash_subject(struct span span, const char *ignored);

#endif
