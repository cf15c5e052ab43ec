// SPDX-License-Identifier: GPL-2.0-only
/* Parses and validates the answers and rules that the user gave, in options and in files. */
#include <errno.h>
#include <iconv.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "feed.h"
#include "lib/cli.h"
#include "lib/pattern.h"
#include "term/keys.h"

#define UTF8_BOM	"\xef\xbb\xbf"
#define ARROW		"=>"
/* This stands for \* while a rule is compiled. No screen shows it, since it is DEL. */
#define LITERAL_STAR	0x7f

/*
 * Exits with an error if @answer cannot be typed. The message ends in @advice. It identifies the
 * answer by @number and @option and never shows it, because it may be a password.
 */
static char *copy_answer(struct span answer, size_t number, const char *option, const char *advice)
{
	if (answer.end - answer.start > ANSWER_MAX)
		fail(0, "answer %zu of %s is too long: a terminal's line holds %d bytes%s", number,
		     option, ANSWER_MAX, advice);
	for (const char *byte = answer.start; byte < answer.end; byte++)
		if ((unsigned char)*byte < ' ' || *byte == 0x7f)
			fail(0, "answer %zu of %s contains the control character ^%c, %s%s",
			     number, option, *byte ^ 0x40, "which cannot be typed", advice);
	return allocated(strndup(answer.start, answer.end - answer.start));
}

static void append(struct texts *texts, struct span answer, const char *option, const char *advice)
{
	texts->items = allocated(reallocarray(texts->items, texts->count + 1, sizeof(char *)));
	texts->items[texts->count] = copy_answer(answer, texts->count + 1, option, advice);
	texts->count++;
}

void add_answer(struct answers *answers, const char *text)
{
	append(&answers->once, span_of(text), "--answer", "");
}

/*
 * Several asterisks in a row are decoration. One between spaces may be decoration too, so it is a
 * wildcard only if the answer is @no, for which matching too much is harmless.
 */
static bool is_wildcard(const char *at, const char *text, bool no)
{
	char before = at > text ? at[-1] : ' ', after = at[1] ?: ' ';

	if (*at != '*' || before == '*' || after == '*' ||
	    !has_alphanumerics(span_of(text)))
		return false;
	return no || before != ' ' || after != ' ';
}

/* Copies @text to @to with LITERAL_STAR for each \*, which normalize() would make a wildcard. */
static void protect_literal_stars(char *to, struct span text)
{
	for (const char *at = text.start; at < text.end; at++) {
		bool escape = *at == '\\' && at + 1 < text.end;

		if (escape && at[1] == '*') {
			*to++ = LITERAL_STAR;
			at++;
			continue;
		}
		/* Copy both halves of any other escape, so that \\* stays a wildcard. */
		if (escape)
			*to++ = *at++;
		*to++ = *at;
	}
	*to = '\0';
}

/* Compiles a rule's text. Three or more dots, with the spaces around them, become a GAP. */
static char *make_pattern(struct span text, bool no)
{
	size_t size = text.end - text.start + 1;
	char *plain = allocated(malloc(size)), *pattern = allocated(calloc(size, 1));
	char *end = pattern;

	protect_literal_stars(pattern, text);
	normalize(plain, plain, span_of(pattern));
	for (const char *at = plain; *at;) {
		const char *dots = skip_prefix(at, " "), *rest = dots + strspn(dots, ".");

		if (rest - dots >= 3 && (at > plain || *rest)) {
			*end++ = GAP;
			at = skip_prefix(rest, " ");
		} else if (*at == LITERAL_STAR) {
			*end++ = '*';
			at++;
		} else {
			*end++ = is_wildcard(at, plain, no) ? WILDCARD : *at;
			at++;
		}
	}
	*end = '\0';
	free(plain);
	return pattern;
}

static void set_text(struct rule *rule, struct span text)
{
	char *copy = allocated(malloc(text.end - text.start + 1));
	const char *first, *gap;
	size_t size;

	collapse_blanks(copy, copy, text);
	rule->text = copy;
	rule->pattern = make_pattern(text, is_no(rule->answer));
	rule->folded = fold_case(allocated(strdup(rule->pattern)));
	rule->unquoted = rule->folded;
	size = strlen(rule->folded);
	first = *rule->folded == GAP ? rule->folded + 1 : rule->folded;
	gap = strchr(first, GAP);
	if (gap)
		rule->first_piece = allocated(strndup(first, gap - first));
	/* The user may have added the quotes, so finding the bare text still stops the run. */
	if (size > 2 && *rule->folded == '\'' && rule->folded[size - 1] == '\'' && !gap)
		rule->unquoted = allocated(strndup(rule->folded + 1, size - 2));
}

/* Whether it has the syntax of a regular expression or a shell pattern, which prompts seldom do. */
static bool looks_like_regex(const char *text)
{
	static const char *const signs[] = {
		"(^| )\\.[*+]", "\\.[*+][[:alnum:]\\]",		/* .*key */
		"^\\^[[:alnum:]]{2}", "\\.[[:alnum:]]+\\$$",	/* ^keep and .key$ */
		"[[:alnum:]]\\|[[:alnum:].*]",			/* a.key|b.key */
		"[^ \\]\\[.-.]", "\\[.-.][*+.]",			/* disk[0-9] */
		"[^\\]\\?\\.[[:alnum:]]", "\\*\\*/",		/* a?.key and a globstar */
		"\\{[^ ]*,[^ ]*[^\\]}",				/* {a,b}.key */
	};
	bool found = false;

	/* A list of choices, such as y|n, is the prompt's own text. */
	if (has_word(span_of(text), "y|yes"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(signs) && !found; i++) {
		regex_t sign;

		if (regcomp(&sign, signs[i], REG_EXTENDED | REG_NOSUB))
			fail(ENOMEM, "cannot check the rule '%s'", text);
		found = !regexec(&sign, text, 0, NULL, 0);
		regfree(&sign);
	}
	return found;
}

/* Rejects a short answer with quotes or a comment. A program would not read "n" as a no. */
static void refuse_decoration(const struct rule *rule)
{
	struct span rest = span_of(rule->answer), word = take_word(&rest);
	struct span before = { rule->answer, word.start }, after = trim(rest);
	bool comment = after.start > rest.start && is_one_of(after.start, "#;/");
	bool quoted = (ends_with_one_of(before, QUOTES) || before.start == before.end) &&
		      ends_with_one_of(after, QUOTES ".,;") && !has_alphanumerics(after);
	bool one_letter = word.end == word.start + 1 && is_letter(word.start);

	if ((comment || quoted) && (one_letter || is_among(word, YES_WORDS "|" NO_WORDS)) &&
	    !names_a_secret(span_of(rule->text)))
		fail(0, "the answer for '%s' has %s, which would be typed: write %.*s alone",
		     rule->text, comment ? "a comment" : "quotes or punctuation",
		     (int)(word.end - word.start), word.start);
}

static void append_rule(struct rules *rules, struct span text, const char *answer, bool keys)
{
	struct rule rule = { .answer = answer, .keys = keys, .optional = rules->optional };
	bool one_letter = strlen(answer) == 1 && is_letter(answer);

	set_text(&rule, text);
	if (!keys)
		refuse_decoration(&rule);
	rule.declines = !keys && (is_no(answer) || (one_letter && !is_yes(answer)));
	rule.like_regex = rule.declines && looks_like_regex(rule.text);
	/* Until the rule has answered a hidden prompt, only its text shows that it is a secret. */
	rule.secret = names_a_secret(text) && !keys && *answer && !is_yes_or_no(answer);
	for (size_t i = rules->count; i-- && !rule.follows;) {
		rule.follows = !strcmp(rules->items[i].text, rule.text);
		if (rule.follows)
			rules->items[i].has_next = true;
	}
	rule.waiting = rule.follows;
	rules->items = allocated(reallocarray(rules->items, rules->count + 1, sizeof(rule)));
	rules->items[rules->count++] = rule;
	rules->end = rules->items + rules->count;
}

/* Finds the first "=>". If @spaced, it needs a blank before it, and a blank or nothing after. */
static const char *find_arrow(struct span line, bool spaced)
{
	for (const char *at = line.start + 1; at + strlen(ARROW) <= line.end; at++)
		if (!strncmp(at, ARROW, strlen(ARROW)) &&
		    (!spaced || (is_blank(previous_character(at, line.start)) &&
				 is_blank(at + strlen(ARROW)))))
			return at;
	return NULL;
}

static void split_at_arrow(struct span rule, const char *arrow, struct span halves[2])
{
	halves[0] = trim((struct span){ rule.start, arrow });
	halves[1] = trim((struct span){ arrow + strlen(ARROW), rule.end });
}

/*
 * Splits @rule into its text and its answer, and returns false if it has no text. An arrow takes
 * precedence over '=', so that the text can contain that character.
 */
static bool split_option(const char *rule, struct span halves[2])
{
	const char *arrow = find_arrow(span_of(rule), true), *separator = strchr(rule, '=');

	if (arrow) {
		split_at_arrow(span_of(rule), arrow, halves);
	} else if (separator) {
		halves[0] = trim((struct span){ rule, separator });
		halves[1] = span_of(separator + 1);
		/* "TEXT=>n" is an arrow without spaces, and not the answer ">n". */
		if (separator[1] == '>' && is_yes_or_no(separator + 2))
			halves[1].start++;
		if (halves[0].end < separator || is_yes_or_no(halves[1].start))
			halves[1] = trim(halves[1]);
	}
	return separator && halves[0].start < halves[0].end;
}

void add_rule(struct answers *answers, const char *rule)
{
	struct span halves[2];

	if (!split_option(rule, halves))
		fail(0, "--when takes TEXT=ANSWER, where TEXT is part of the question");
	append_rule(&answers->rules, halves[0],
		    copy_answer(halves[1], answers->rules.count + 1, "--when", ""), false);
	/* Existing rules files must still load, so there such a rule stops at the first yes. */
	if (answers->rules.end[-1].like_regex)
		fail(0, "'%s' looks like a regex, and would never match.\n" REGEX_ADVICE,
		     answers->rules.end[-1].text);
}

void add_keys(struct answers *answers, const char *rule)
{
	struct span halves[2];
	const char *names = split_option(rule, halves) ? trim(halves[1]).start : "", *rest;
	char key[KEY_MAX];

	if (!*names)
		fail(0, "--keys takes TEXT=KEYS, such as 'Extras=Down Space Enter'");
	for (const char *name = names; *name; name = rest) {
		rest = read_key(name, false, key);
		if (!rest)
			fail(0, "--keys: there is no key named '%.*s'; --help lists the names",
			     (int)strcspn(name, " "), name);
	}
	append_rule(&answers->rules, halves[0], names, true);
}

static bool begins_with(struct span text, const char *start)
{
	return (size_t)(text.end - text.start) >= strlen(start) &&
	       !memcmp(text.start, start, strlen(start));
}

static bool is_utf16(struct span text)
{
	return begins_with(text, "\xff\xfe") || begins_with(text, "\xfe\xff");
}

/*
 * Returns the first line of @text, and removes it and its LF, CRLF or CR from @text. A byte order
 * mark also ends a line, because each of several concatenated files may start with one.
 */
static struct span take_line(struct span *text)
{
	struct span line;

	if (begins_with(*text, UTF8_BOM))
		text->start += strlen(UTF8_BOM);
	line = (struct span){ text->start, text->start };
	while (line.end < text->end && *line.end != '\r' && *line.end != '\n' &&
	       !begins_with((struct span){ line.end, text->end }, UTF8_BOM))
		line.end++;
	text->start = line.end;
	if (begins_with(*text, "\r"))
		text->start++;
	if (begins_with(*text, "\n"))
		text->start++;
	return line;
}

/* A trailing space or a blank last line is typed as given, but is easy to miss in an editor. */
static void warn_of_blanks(const struct texts *lines, const char *path)
{
	for (size_t i = 0; i < lines->count; i++) {
		const char *space = strrchr(lines->items[i], ' ');

		if (space && !space[1]) {
			complain(0, "warning: line %zu of '%s' ends in a space, which is typed",
				 i + 1, path);
			break;
		}
	}
	if (lines->count > 1 && !*lines->items[lines->count - 1])
		complain(0, "warning: '%s' ends in a blank line, which is typed as Enter", path);
}

bool has_only_yes(struct line lines)
{
	struct span text = { lines.bytes, lines.bytes + lines.size };

	while (text.start < text.end) {
		struct span line = take_line(&text);

		if (!equals(line, "y") && !equals(line, "yes"))
			return false;
	}
	return true;
}

void add_lines(struct request *request, const char *path)
{
	struct span text = { request->pattern.bytes,
			     request->pattern.bytes + request->pattern.size };
	struct answers *answers = &request->answers;
	const char *advice = request->tty_for_lines ? "\n" PIPE_ADVICE : "";
	const char *option = path ? "--pattern-file" : "--line";

	/* These two mistakes can occur only in a file. */
	if (path && is_utf16(text))
		fail(0, "'%s' is in UTF-16 or UTF-32: save it as UTF-8%s", path, advice);
	if (path && equals(text, UTF8_BOM))
		fail(0, "the pattern in '%s' is empty", path);
	while (text.start < text.end)
		append(&answers->lines, take_line(&text), option, advice);
	answers->lines_are_a_file = path;
	if (path)
		warn_of_blanks(&answers->lines, path);
}

/* In any other encoding a rule would silently never match, or type another password. */
static struct span read_as_utf8(const char *path)
{
	struct line file = read_file(path);
	struct span text = { file.bytes, file.bytes + file.size };
	iconv_t decoder = iconv_open("UTF-8", is_utf16(text) ? "UTF-16" : "UTF-8");
	size_t room = 2 * file.size;
	char *start = allocated(calloc(room + 1, 1)), *end = start;

	if (file.size > YESDEV_PATTERN_MAX)
		fail(0, "'%s' is too long: the limit is %d bytes", path, YESDEV_PATTERN_MAX);
	if (decoder == (iconv_t)-1)
		fail(errno, "cannot convert '%s' to UTF-8", path);
	/* A null byte is valid UTF-8, but means UTF-16 without a byte order mark, or no text. */
	if (iconv(decoder, (char **)&file.bytes, &file.size, &end, &room) ||
	    start + strlen(start) < end)
		fail(0, "'%s' is not valid UTF-8: convert it to UTF-8", path);
	iconv_close(decoder);
	return (struct span){ start, end };
}

void add_rules(struct answers *answers, const char *path)
{
	struct span text = read_as_utf8(path);
	size_t before = answers->rules.count;

	for (size_t number = 1; text.start < text.end; number++) {
		struct span line = trim(take_line(&text)), halves[2];
		/* An arrow between spaces takes precedence, so that TEXT can contain another. */
		const char *arrow = find_arrow(line, true) ?: find_arrow(line, false);
		const char *answer;

		if (line.start == line.end || *line.start == '#')
			continue;
		if (!arrow)
			fail(0, "line %zu of '%s' does not have the form TEXT " ARROW " ANSWER",
			     number, path);
		split_at_arrow(line, arrow, halves);
		answer = copy_answer(halves[1], answers->rules.count - before + 1, "--rules", "");
		append_rule(&answers->rules, halves[0], answer, false);
	}
	if (answers->rules.count == before)
		fail(0, "'%s' has no rules", path);
}
