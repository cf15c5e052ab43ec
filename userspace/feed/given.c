// SPDX-License-Identifier: GPL-2.0-only
/* The answers and rules that the user gave, in options and in files. */
#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "feed.h"
#include "keys.h"
#include "lib/cli.h"
#include "lib/pattern.h"

#define UTF8_MARK	"\xef\xbb\xbf"
#define ARROW		"=>"

static void *stored(void *memory)
{
	if (!memory)
		fail(errno, "cannot store the answers");
	return memory;
}

/* A message never shows the answer, which may be a password. */
static char *copy_answer(struct span answer, size_t number, const char *option)
{
	if (answer.end - answer.start > ANSWER_MAX)
		fail(0, "answer %zu of %s is too long: a terminal's line holds %d bytes", number,
		     option, ANSWER_MAX);
	for (const char *byte = answer.start; byte < answer.end; byte++)
		if ((unsigned char)*byte < ' ' || *byte == 0x7f)
			fail(0, "answer %zu of %s holds the control character ^%c, %s", number,
			     option, *byte ^ 0x40, "which cannot be typed");
	return stored(strndup(answer.start, answer.end - answer.start));
}

static void append(struct texts *texts, struct span answer, const char *option)
{
	texts->items = stored(reallocarray(texts->items, texts->count + 1, sizeof(char *)));
	texts->items[texts->count] = copy_answer(answer, texts->count + 1, option);
	texts->count++;
}

void add_answer(struct answers *answers, const char *text)
{
	append(&answers->once, span_of(text), "--answer");
}

static void append_rule(struct answers *answers, struct span cue, const char *reply, bool keys)
{
	char *squeezed = stored(calloc(cue.end - cue.start + 1, 1));

	squeeze(squeezed, squeezed, cue);
	answers->rules = stored(reallocarray(answers->rules, answers->rule_count + 1,
					     sizeof(*answers->rules)));
	answers->rules[answers->rule_count++] =
		(struct rule){ .cue = squeezed, .reply = reply, .keys = keys };
}

void add_rule(struct answers *answers, const char *rule)
{
	const char *sign = strchr(rule, '=');

	if (!sign || sign == rule)
		fail(0, "--when takes TEXT=ANSWER, where TEXT is part of the question");
	append_rule(answers, (struct span){ rule, sign },
		    copy_answer(span_of(sign + 1), answers->rule_count + 1, "--when"), false);
}

void add_keys(struct answers *answers, const char *rule)
{
	const char *sign = strchr(rule, '='), *names, *rest;
	char key[KEY_MAX];

	names = sign ? sign + 1 + strspn(sign + 1, " ") : "";
	if (sign == rule || !*names)
		fail(0, "--keys takes TEXT=KEYS, such as 'Extras=Down Space Enter'");
	for (const char *name = names; *name; name = rest) {
		rest = read_key(name, false, key);
		if (!rest)
			fail(0, "--keys: no key is named '%.*s'; --help lists the names",
			     (int)strcspn(name, " "), name);
	}
	append_rule(answers, (struct span){ rule, sign }, names, true);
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

/* Takes it from @text, with its LF, CRLF or CR. */
static struct span take_line(struct span *text)
{
	struct span line = { text->start, text->start };

	while (line.end < text->end && *line.end != '\r' && *line.end != '\n')
		line.end++;
	text->start = line.end;
	text->start += begins_with(*text, "\r");
	text->start += begins_with(*text, "\n");
	return line;
}

/* These are answers like any other, but an editor does not show them. */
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

void add_lines(struct answers *answers, struct line lines, const char *path)
{
	struct span text = { lines.bytes, lines.bytes + lines.size };

	if (path && is_utf16(text))
		fail(0, "'%s' is in UTF-16 or UTF-32: save it as UTF-8", path);
	if (path && begins_with(text, UTF8_MARK))
		text.start += strlen(UTF8_MARK);
	if (text.start == text.end)
		fail(0, "the pattern in '%s' is empty", path);
	while (text.start < text.end)
		append(&answers->repeated, take_line(&text), path ? "--pattern-file" : "--line");
	if (path)
		warn_of_blanks(&answers->repeated, path);
}

/* In any other encoding a rule would silently never match, or type another password. */
static struct span read_as_utf8(const char *path)
{
	struct line file = read_file(path);
	struct span text = { file.bytes, file.bytes + file.size };
	iconv_t decoder = iconv_open("UTF-8", is_utf16(text) ? "UTF-16" : "UTF-8");
	size_t room = 2 * file.size;
	char *start = stored(calloc(room + 1, 1)), *end = start;

	if (file.size > YESDEV_PATTERN_MAX)
		fail(0, "'%s' is too long: the limit is %d bytes", path, YESDEV_PATTERN_MAX);
	if (decoder == (iconv_t)-1 ||
	    iconv(decoder, (char **)&file.bytes, &file.size, &end, &room) ||
	    start + strlen(start) < end)
		fail(0, "'%s' is not in UTF-8: save it as that", path);
	iconv_close(decoder);
	text = (struct span){ start, end };
	if (begins_with(text, UTF8_MARK))
		text.start += strlen(UTF8_MARK);
	return text;
}

/* One that has a space on each side comes first, so that TEXT can hold one that has none. */
static const char *find_arrow(struct span line)
{
	const char *first = NULL;

	for (const char *at = line.start + 1; at + strlen(ARROW) <= line.end; at++) {
		if (strncmp(at, ARROW, strlen(ARROW)))
			continue;
		if (is_blank(previous_character(at, line.start)) && is_blank(at + strlen(ARROW)))
			return at;
		first = first ?: at;
	}
	return first;
}

void add_rules(struct answers *answers, const char *path)
{
	struct span text = read_as_utf8(path);
	size_t before = answers->rule_count;

	for (size_t number = 1; text.start < text.end; number++) {
		struct span line = trim(take_line(&text));
		const char *arrow = find_arrow(line);

		if (line.start == line.end || *line.start == '#')
			continue;
		if (!arrow)
			fail(0, "line %zu of '%s' is not TEXT " ARROW " ANSWER", number, path);
		append_rule(answers, trim((struct span){ line.start, arrow }),
			    copy_answer(trim((struct span){ arrow + strlen(ARROW), line.end }),
					answers->rule_count - before + 1, "--rules"), false);
	}
	if (answers->rule_count == before)
		fail(0, "'%s' has no rules", path);
}
