// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "text.h"

#define NO_BREAK_SPACE	"\xc2\xa0"
#define FNV_PRIME	0x100000001b3

struct span span_of(const char *text)
{
	return (struct span){ text, text + strlen(text) };
}

static bool continues(const char *byte)
{
	return (*byte & 0xc0) == 0x80;
}

size_t character_size(const char *text)
{
	size_t size = 1;

	while ((*text & 0xc0) == 0xc0 && size < 4 && continues(text + size))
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
	/* U+2500 to U+257F. */
	return !strncmp(text, "\xe2\x94", 2) || !strncmp(text, "\xe2\x95", 2) ||
	       !strncmp(text, NO_BREAK_SPACE, 2);
}

/* Past ASCII, the symbols are in U+0080 to U+00BF, U+2000 to U+2FFF, and the planes of emoji. */
bool is_letter(const char *text)
{
	if (!(*text & 0x80))
		return isalpha((unsigned char)*text);
	return character_size(text) == 1 || !strchr("\xc2\xe2\xef\xf0", *text);
}

bool is_alphanumeric(const char *text)
{
	return isdigit((unsigned char)*text) || is_letter(text);
}

bool has_letters(struct span span)
{
	return digest(0, span, is_letter);
}

struct span trim(struct span span)
{
	while (span.start < span.end && is_blank(span.start))
		span.start += character_size(span.start);
	while (span.start < span.end && is_blank(previous_character(span.end, span.start)))
		span.end = previous_character(span.end, span.start);
	return span;
}

char *squeeze(char *to, const char *start, struct span span)
{
	for (const char *at = span.start; at < span.end; at += character_size(at)) {
		if (!is_blank(at))
			to = mempcpy(to, at, character_size(at));
		else if (to == start || to[-1] != ' ')
			*to++ = ' ';
	}
	*to = '\0';
	return to;
}

bool equals(struct span span, const char *text)
{
	return strlen(text) == (size_t)(span.end - span.start) &&
	       !strncasecmp(span.start, text, strlen(text));
}

const char *find_word(struct span span, const char *word, bool whole)
{
	size_t size = strlen(word);

	for (const char *at = span.start; at + size <= span.end; at++)
		if (!strncasecmp(at, word, size) &&
		    (at == span.start || !is_alphanumeric(previous_character(at, span.start))) &&
		    (!whole || at + size == span.end || !is_alphanumeric(at + size)))
			return at;
	return NULL;
}

const char *spell_out(const char *answer)
{
	return !strcasecmp(answer, "y") ? "yes" : !strcasecmp(answer, "n") ? "no" : answer;
}

bool is_yes_or_no(const char *answer)
{
	return !strcasecmp(spell_out(answer), "yes") || !strcasecmp(spell_out(answer), "no");
}

uint64_t digest(uint64_t hash, struct span span, bool (*counts)(const char *text))
{
	for (const char *at = span.start; at < span.end; at += character_size(at))
		for (size_t i = 0; (!counts || counts(at)) && i < character_size(at); i++)
			hash = (hash ^ (unsigned char)at[i]) * FNV_PRIME;
	return hash;
}
