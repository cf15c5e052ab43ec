// SPDX-License-Identifier: GPL-2.0-only
/* Helpers for characters, words and quotes. text.h describes each function. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>
#include <wctype.h>

#include "text.h"

#define NO_BREAK_SPACE	"\xc2\xa0"
#define FNV_PRIME	0x100000001b3

struct span span_of(const char *text)
{
	return (struct span){ text, text + strlen(text) };
}

const char *skip_prefix(const char *text, const char *prefix)
{
	size_t size = strlen(prefix);

	return strncmp(text, prefix, size) ? text : text + size;
}

static bool is_continuation_byte(const char *byte)
{
	return (*byte & 0xc0) == 0x80;
}

size_t character_size(const char *text)
{
	size_t size = 1;

	while ((*text & 0xc0) == 0xc0 && size < 4 && is_continuation_byte(text + size))
		size++;
	return size;
}

const char *previous_character(const char *text, const char *start)
{
	for (int size = 2; size <= 4 && size <= text - start; size++)
		if (character_size(text - size) == (size_t)size)
			return text - size;
	return text - 1;
}

bool is_one_of(const char *text, const char *set)
{
	size_t size = character_size(text);

	for (; *set; set += character_size(set))
		if (character_size(set) == size && !memcmp(set, text, size))
			return true;
	return false;
}

bool is_blank(const char *text)
{
	if (!(*text & 0x80))
		return (unsigned char)*text <= ' ';
	/* The lines of a box, U+2500 to U+257F, count as blank. */
	return !strncmp(text, "\xe2\x94", 2) || !strncmp(text, "\xe2\x95", 2) ||
	       !strncmp(text, NO_BREAK_SPACE, 2);
}

/* A byte that is not valid UTF-8 is assumed to be a letter in some other encoding. */
bool is_letter(const char *text)
{
	wchar_t wide;

	if (!(*text & 0x80))
		return isalpha((unsigned char)*text);
	return character_size(text) == 1 ||
	       (mbtowc(&wide, text, character_size(text)) > 0 && iswalpha(wide));
}

bool is_alphanumeric(const char *text)
{
	return isdigit((unsigned char)*text) || is_letter(text);
}

bool is_wide(const char *text)
{
	wchar_t wide;

	return mbtowc(&wide, text, character_size(text)) > 0 && wcwidth(wide) == 2;
}

static bool has_any(struct span span, bool (*test)(const char *text))
{
	for (const char *at = span.start; at < span.end; at += character_size(at))
		if (test(at))
			return true;
	return false;
}

bool has_letters(struct span span)
{
	return has_any(span, is_letter);
}

bool has_alphanumerics(struct span span)
{
	return has_any(span, is_alphanumeric);
}

struct span trim(struct span span)
{
	while (span.start < span.end && is_blank(span.start))
		span.start += character_size(span.start);
	while (span.start < span.end && is_blank(previous_character(span.end, span.start)))
		span.end = previous_character(span.end, span.start);
	return span;
}

char *collapse_blanks(char *to, const char *start, struct span span)
{
	for (const char *at = span.start; at < span.end; at += character_size(at)) {
		if ((signed char)*at > ' ')
			*to++ = *at;
		else if (!is_blank(at))
			to = mempcpy(to, at, character_size(at));
		else if (to == start || to[-1] != ' ')
			*to++ = ' ';
	}
	*to = '\0';
	return to;
}

char *fold_case(char *text)
{
	for (char *at = text, lower[MB_LEN_MAX]; *at; at++) {
		wchar_t wide;
		int length = *at & 0x80 ? mbtowc(&wide, at, character_size(at)) : 1;

		if (*at >= 'A' && *at <= 'Z')
			*at += 'a' - 'A';
		/* Offsets must not change, so skip a letter whose lower case has another size. */
		if (length > 1 && wctomb(lower, towlower(wide)) == length)
			memcpy(at, lower, length);
	}
	return text;
}

/* Every character of the output is tested, so ASCII takes a short cut. */
static bool is_quote(const char *at)
{
	return (*at & 0x80 || *at == '\'' || *at == '"' || *at == '`') && is_one_of(at, QUOTES);
}

char *unify_quotes(char *text)
{
	for (const char *at = text; *at;) {
		bool quote = is_quote(at);
		size_t size = quote ? character_size(at) : 1;

		*text++ = quote ? '\'' : *at;
		at += size;
	}
	*text = '\0';
	return text;
}

bool contains(struct span span, const char *text)
{
	return span.start < span.end &&
	       memmem(span.start, span.end - span.start, text, strlen(text));
}

bool ends_with_one_of(struct span span, const char *set)
{
	span = trim(span);
	return span.start < span.end && is_one_of(previous_character(span.end, span.start), set);
}

enum quote { NO_QUOTE, OPENING_QUOTE, CLOSING_QUOTE };

/* The neighbouring characters decide. A quote between two letters is only an apostrophe. */
static enum quote classify_quote(const char *at, struct span span)
{
	const char *before, *after;

	if (!is_quote(at))
		return NO_QUOTE;
	after = at + character_size(at);
	before = at > span.start ? previous_character(at, span.start) : " ";
	if (after >= span.end)
		after = " ";
	if (is_one_of(before, " ([<=") && !is_blank(after))
		return OPENING_QUOTE;
	return is_alphanumeric(after) ? NO_QUOTE : CLOSING_QUOTE;
}

bool is_quoted(const char *at, struct span span)
{
	enum quote before = NO_QUOTE, after = NO_QUOTE;

	for (const char *back = at; !before && back > span.start && at - back < NAME_MAX;) {
		back = previous_character(back, span.start);
		before = classify_quote(back, span);
	}
	if (before != OPENING_QUOTE)
		return false;
	for (const char *on = at; !after && on < span.end && on - at < NAME_MAX;
	     on += character_size(on))
		after = classify_quote(on, span);
	return after == CLOSING_QUOTE;
}

struct span take_token(struct span *span)
{
	struct span token = trim(*span);

	token.end = memchr(token.start, ' ', token.end - token.start) ?: token.end;
	span->start = token.end;
	return token;
}

bool is_file_name(struct span span)
{
	if (contains(span, " "))
		return false;
	for (const char *at = span.start + 1; at + 1 < span.end; at++)
		if (is_one_of(at, "./") && is_alphanumeric(previous_character(at, span.start)) &&
		    is_alphanumeric(at + 1))
			return true;
	return false;
}

bool equals(struct span span, const char *text)
{
	return strlen(text) == (size_t)(span.end - span.start) &&
	       !strncasecmp(span.start, text, strlen(text));
}

static const char *find_sized_word(struct span span, const char *word, size_t size, bool whole)
{
	/* Setting bit 0x20 ignores case, so the first test quickly rejects most positions. */
	for (const char *at = span.start; at + size <= span.end; at++)
		if ((*at | 0x20) == (*word | 0x20) && !strncasecmp(at, word, size) &&
		    (at == span.start || !is_alphanumeric(previous_character(at, span.start))) &&
		    (!whole || at + size == span.end || !is_alphanumeric(at + size)))
			return at;
	return NULL;
}

const char *find_word(struct span span, const char *word, bool whole)
{
	return find_sized_word(span, word, strlen(word), whole);
}

bool has_word(struct span span, const char *words)
{
	while (*words) {
		const char *end = strchrnul(words, '|');
		bool is_prefix = end[-1] == '*';
		size_t size = end - words;

		if (is_prefix)
			size--;
		if (find_sized_word(span, words, size, !is_prefix))
			return true;
		words = *end ? end + 1 : end;
	}
	return false;
}

struct span take_word(struct span *span)
{
	const char *start;

	while (span->start < span->end && !is_alphanumeric(span->start))
		span->start += character_size(span->start);
	start = span->start;
	while (span->start < span->end && is_alphanumeric(span->start))
		span->start += character_size(span->start);
	return (struct span){ start, span->start };
}

struct span last_clause(struct span line, const char *signs)
{
	line = trim(line);
	for (const char *at = line.start; at + 2 < line.end; at++)
		if (strchr(signs, *at) && at[1] == ' ' && is_letter(at + 2))
			line.start = at + 2;
	return line;
}

const char *spell_out(const char *answer)
{
	if (!strcasecmp(answer, "y"))
		return "yes";
	if (!strcasecmp(answer, "n"))
		return "no";
	return answer;
}

bool is_among(struct span span, const char *words)
{
	struct span rest = trim(span), word = take_word(&rest);

	return word.start == trim(span).start && rest.start == rest.end && has_word(word, words);
}

bool is_yes(const char *answer)
{
	return is_among(span_of(answer), YES_WORDS);
}

bool is_no(const char *answer)
{
	return is_among(span_of(answer), NO_WORDS);
}

bool is_yes_or_no(const char *answer)
{
	return is_yes(answer) || is_no(answer);
}

bool names_a_secret(struct span span)
{
	return has_word(span, SECRETS) || contains(span, "ароль") ||
	       contains(span, "密码") || contains(span, "密碼") ||
	       contains(span, "パスワード") || contains(span, "비밀번호");
}

/* This is FNV-1a, except that the caller gives the initial value. */
uint64_t hash_text(uint64_t hash, struct span span, bool (*filter)(const char *text))
{
	for (const char *at = span.start; at < span.end; at += character_size(at)) {
		if (filter && !filter(at))
			continue;
		for (size_t i = 0; i < character_size(at); i++)
			hash = (hash ^ (unsigned char)at[i]) * FNV_PRIME;
	}
	return hash;
}

uint64_t hash_subject(struct span span, const char *ignored)
{
	uint64_t hash = 0;

	for (int depth = 0; span.start < span.end;) {
		const char *gap = span.start;
		struct span word = take_word(&span);

		for (; gap < word.start; gap++) {
			if (*gap == '(' || *gap == '[')
				depth++;
			else if (depth && (*gap == ')' || *gap == ']'))
				depth--;
		}
		if (!depth && !has_word(word, ignored))
			hash = hash_text(hash, word, NULL);
	}
	return hash;
}
