// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "answers.h"
#include "lib/cli.h"

#define MAX_REPEATS	100
#define UTF8_MARK	"\xef\xbb\xbf"

static void append(struct texts *texts, const char *text, size_t size)
{
	char *copy = strndup(text, size);

	texts->items = reallocarray(texts->items, texts->count + 1, sizeof(copy));
	if (!copy || !texts->items)
		fail(errno, "cannot store the answers");
	texts->items[texts->count++] = copy;
}

/* A message never shows the answer, which may be a password. */
static void append_answer(struct texts *texts, const char *text, size_t size, const char *option)
{
	if (size > ANSWER_MAX)
		fail(0, "answer %zu of %s is too long: a terminal's line holds %d bytes",
		     texts->count + 1, option, ANSWER_MAX);
	for (const unsigned char *byte = (void *)text; (char *)byte < text + size; byte++)
		if (*byte < ' ' || *byte == 0x7f)
			fail(0, "answer %zu of %s holds the control character ^%c, %s",
			     texts->count + 1, option, *byte ^ 0x40, "which cannot be typed");
	append(texts, text, size);
}

void add_answer(struct answers *answers, char *text)
{
	append_answer(&answers->once, text, strlen(text), "--answer");
}

void add_rule(struct answers *answers, char *rule)
{
	const char *equals = strchr(rule, '=');

	if (!equals || equals == rule)
		fail(0, "--when takes TEXT=ANSWER, where TEXT is part of the question");
	append(&answers->cues, rule, equals - rule);
	append_answer(&answers->replies, equals + 1, strlen(equals + 1), "--when");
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

static bool begins_with(struct line lines, const char *start)
{
	return lines.size >= strlen(start) && !memcmp(lines.bytes, start, strlen(start));
}

void add_lines(struct answers *answers, struct line lines, const char *path)
{
	const char *next = lines.bytes, *end = next + lines.size;

	if (path && (begins_with(lines, "\xff\xfe") || begins_with(lines, "\xfe\xff")))
		fail(0, "'%s' is in UTF-16 or UTF-32: save it as UTF-8", path);
	if (path && begins_with(lines, UTF8_MARK))
		next += strlen(UTF8_MARK);
	if (next == end)
		fail(0, "the pattern in '%s' is empty", path);

	while (next < end) {
		const char *line = next;

		while (next < end && *next != '\r' && *next != '\n')
			next++;
		append_answer(&answers->repeated, line, next - line,
			      path ? "--pattern-file" : "--line");
		next += next < end && *next == '\r';
		next += next < end && *next == '\n';
	}
	if (path)
		warn_of_blanks(&answers->repeated, path);
}

const char *apply_rules(const struct answers *answers, const char *question)
{
	const char *reply = NULL, *nearest = question;

	for (size_t i = 0; i < answers->cues.count; i++) {
		const char *cue = answers->cues.items[i];

		for (const char *at = question; (at = strstr(at, cue)); at++) {
			if (at + strlen(cue) > nearest) {
				nearest = at + strlen(cue);
				reply = answers->replies.items[i];
			}
		}
	}
	return reply;
}

static const char *next_once(const struct answers *answers)
{
	const struct texts *once = &answers->once;

	return once->used < once->count ? once->items[once->used] : NULL;
}

static const char *next_repeated(const struct answers *answers)
{
	const struct texts *repeated = &answers->repeated;

	return repeated->count ? repeated->items[repeated->used % repeated->count] : NULL;
}

static bool is_repeat(const struct answers *answers, const char *question)
{
	return answers->last_question && !strcmp(answers->last_question, question);
}

const char *choose_answer(const struct answers *answers, const char *question, const char **why)
{
	const char *answer = apply_rules(answers, question) ?: next_once(answers) ?:
			     next_repeated(answers);
	/* One prompt may take a whole list of answers. */
	size_t most = MAX(MAX_REPEATS, answers->once.count + answers->repeated.count);

	if (!answer)
		*why = "no answer is left for this question";
	else if (answers->limited && answers->given == answers->limit)
		*why = "--lines allows no answer to this question";
	else if (!answers->limited && answers->repeats == most && is_repeat(answers, question))
		*why = "this question came back after 100 answers or more";
	else
		return answer;
	return NULL;
}

void use_answer(struct answers *answers, const char *question, const char *answer)
{
	answers->once.used += answer == next_once(answers);
	answers->repeated.used += answer == next_repeated(answers);
	answers->given++;
	answers->repeats = is_repeat(answers, question) ? answers->repeats + 1 : 1;
	free(answers->last_question);
	answers->last_question = strdup(question);
}
