// SPDX-License-Identifier: GPL-2.0-only
/* Decoding escaped names, and finding a pattern with gaps, wildcards and word boundaries. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "compare.h"
#include "lib/cli.h"

/* How programs write what is not ASCII: git and coreutils, rsync, Python, and JSON. */
static const struct numeric_escape {
	const char *prefix;
	int base, digits;
	bool code_point;	/* otherwise it is one byte */
} numeric_escapes[] = {
	{ "\\", 8, 3, false }, { "\\#", 8, 3, false }, { "\\x", 16, 2, false },
	{ "\\u", 16, 4, true },
};

/* Returns the length of the numeric escape at @at, or 0. Its bytes are appended at @to. */
static size_t decode_number(const char *at, char **to)
{
	for (size_t i = 0; i < ARRAY_SIZE(numeric_escapes); i++) {
		const struct numeric_escape *escape = &numeric_escapes[i];
		size_t prefix = strlen(escape->prefix);
		char digits[5] = "", *end;
		long value;
		int size = 1;

		if (strncmp(at, escape->prefix, prefix))
			continue;
		memcpy(digits, at + prefix, strnlen(at + prefix, escape->digits));
		value = strtol(digits, &end, escape->base);
		if (end < digits + escape->digits || value < 0x80)
			continue;
		if (escape->code_point)
			size = wctomb(*to, value);
		else
			**to = value;
		if (size < 0)
			return 0;
		*to += size;
		return prefix + escape->digits;
	}
	return 0;
}

/* coreutils quotes for a shell, so a name may come in parts: 'caf'$'\303\251''.conf'. */
static void unescape(char *to, const char *at)
{
	bool in_dollar_quotes = false;

	while (*at) {
		size_t decoded = *at == '\\' ? decode_number(at, &to) : 0;

		if (decoded) {
			at += decoded;
		} else if (!strncmp(at, "'$'\\", 4)) {
			in_dollar_quotes = true;
			at += 3;
		} else if (!strncmp(at, "'\\''", 4)) {
			in_dollar_quotes = false;
			*to++ = '\'';
			at += 4;
		} else if (in_dollar_quotes && !strncmp(at, "''", 2)) {
			in_dollar_quotes = false;
			at += 2;
		} else if (in_dollar_quotes && *at == '\\' && is_one_of(at + 1, "tnr")) {
			*to++ = ' ';
			at += 2;
		} else if (*at == '\\' && (ispunct((unsigned char)at[1]) || at[1] == ' ')) {
			*to++ = at[1];
			at += 2;
		} else {
			if (*at == '\'')
				in_dollar_quotes = false;
			*to++ = *at++;
		}
	}
	*to = '\0';
}

char *normalize(char *to, const char *start, struct span text)
{
	char *plain = NULL;

	if (contains(text, "\\")) {
		plain = allocated(strndup(text.start, text.end - text.start));
		unescape(plain, plain);
		text = span_of(plain);
	}
	collapse_blanks(to, start, text);
	free(plain);
	return unify_quotes(to);
}

/*
 * A file's name is one word, so a.txt is not whole in data.txt, my-a.txt or a.txt.bak. In quotes
 * the name may have spaces too, so it is not whole in 'copy of a.txt' either.
 */
static bool starts_word(const char *start, struct span context)
{
	const char *before;

	if (start == context.start || !is_alphanumeric(start))
		return true;
	before = previous_character(start, context.start);
	if (is_alphanumeric(before))
		return false;
	if (is_quoted(start, context))
		return is_one_of(before, "'/");
	return !is_one_of(before, "._-~");
}

static bool ends_word(const char *end, struct span context)
{
	const char *last = previous_character(end, context.start);

	if (!is_alphanumeric(last))
		return true;
	if (is_alphanumeric(end))
		return false;
	if (is_quoted(last, context))
		return is_one_of(end, "'/");
	/* A dot or a hyphen continues a name only if a letter or a digit follows it. */
	if (is_one_of(end, ".-"))
		return !is_alphanumeric(end + 1);
	return !is_one_of(end, "_~");
}

/* git and others put a name in quotes only if it is unusual, so a rule need not have them. */
static bool is_optional_quote(const char *at)
{
	return *at == '\'' && (at[-1] == ' ' || !is_alphanumeric(at + 1));
}

/*
 * Whether @at is one of the brackets that mark the key in a word, as in (r)ename or A[u]to. People
 * read past them, so a rule need not have them. In a file's name they are ordinary text.
 */
static bool is_key_bracket(const char *at, struct span context)
{
	const char *opening;
	struct span token = { at, at };

	if (*at == '(' || *at == '[')
		opening = at;
	else if ((*at == ')' || *at == ']') && at - context.start >= 2)
		opening = at - 2;
	else
		return false;
	if (context.end - opening < 4 || !is_one_of(opening, "([") || !is_letter(opening + 1) ||
	    !is_one_of(opening + 2, ")]") || !is_letter(opening + 3))
		return false;
	while (token.start > context.start && token.start[-1] != ' ')
		token.start--;
	while (token.end < context.end && *token.end != ' ')
		token.end++;
	return !is_file_name(token) && !is_quoted(at, context);
}

/* Returns the end of the shortest match of @piece at the start of @text, or NULL. */
static const char *match_piece(struct span piece, struct span text, struct span context, bool whole)
{
	const char *wanted = piece.start, *at = text.start;
	const char *after_wildcard = NULL;
	struct span skipped = {};	/* the text that the latest wildcard has matched */

	for (;;) {
		bool more = wanted < piece.end;

		if (!more && (!whole || wanted == after_wildcard || ends_word(at, context)))
			return at;
		if (more && *wanted == WILDCARD) {
			wanted++;
			after_wildcard = wanted;
			skipped = (struct span){ at, at };
		} else if (more && at < text.end && *at == *wanted) {
			at++;
			wanted++;
		} else if (more && at < text.end && at > text.start &&
			   (is_optional_quote(at) || is_key_bracket(at, context))) {
			at++;
		} else if (after_wildcard && skipped.end < text.end &&
			   skipped.end - skipped.start < NAME_MAX &&
			   (*skipped.end != ' ' || is_quoted(skipped.end, context))) {
			/* Backtrack, and let the wildcard take one more byte. */
			skipped.end++;
			wanted = after_wildcard;
			at = skipped.end;
		} else {
			return NULL;
		}
	}
}

/* Returns the end of the first match of @piece in @text, or NULL. */
static const char *find_piece(struct span piece, struct span text, struct span context, bool whole)
{
	bool open_start = *piece.start == WILDCARD;

	if (open_start)
		piece.start++;
	if (piece.start == piece.end)
		return text.start;
	for (; text.start < text.end; text.start++) {
		const char *end;

		text.start = memchr(text.start, *piece.start, text.end - text.start);
		if (!text.start)
			break;
		end = match_piece(piece, text, context, whole);
		if (end && (!whole || open_start || starts_word(text.start, context)))
			return end;
	}
	return NULL;
}

struct span take_piece(const char **pattern)
{
	struct span piece = { *pattern, strchrnul(*pattern, GAP) };

	*pattern = *piece.end ? piece.end + 1 : piece.end;
	return piece;
}

const char *find_pieces(const char *pattern, struct span *text, struct span context, bool whole)
{
	while (*pattern && text->start <= text->end) {
		const char *rest = pattern;
		const char *end = find_piece(take_piece(&rest), *text, context, whole);

		if (!end)
			break;
		text->start = end;
		pattern = rest;
	}
	return pattern;
}

bool has_pattern(const char *pattern, struct span text, struct span context, bool whole)
{
	return !*find_pieces(pattern, &text, context, whole);
}

char *loosen_quotes(struct span piece)
{
	char *loose = allocated(malloc(piece.end - piece.start + 1)), *end = loose;

	for (const char *at = piece.start; at < piece.end; at++) {
		bool apostrophe = at > piece.start && is_alphanumeric(at + 1) &&
				  is_alphanumeric(previous_character(at, piece.start));

		if (*at != '\'' || apostrophe) {
			*end++ = *at;
			continue;
		}
		if (end > loose && end[-1] == ' ')
			end--;
		if (at + 1 < piece.end && at[1] == ' ')
			at++;
		*end++ = GAP;
	}
	*end = '\0';
	return loose;
}
