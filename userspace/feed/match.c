// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "items.h"
#include "lib/cli.h"
#include "match.h"

#define SEARCH_BYTES	(64 << 10)
/* The end of a word shows in this many bytes beside it. */
#define MARGIN		8

/* A file's name is one word, so a.txt is not whole in data.txt, my-a.txt or a.txt.bak. */
static bool is_whole(const char *start, const char *end)
{
	const char *before = previous_character(start, start - 4);

	if (is_alphanumeric(start) && (is_alphanumeric(before) || is_one_of(before, "._-~")))
		return false;
	return !is_alphanumeric(previous_character(end, start)) ||
	       !(is_alphanumeric(end + is_one_of(end, ".-")) || is_one_of(end, "_~"));
}

/* Finds as many pieces of @pattern as @text has, in order, and returns the rest of them. */
static const char *find_pieces(const char *pattern, struct span *text, bool whole)
{
	for (const char *at = text->start; *pattern && at <= text->end;) {
		size_t size = strchrnul(pattern, GAP) - pattern;

		at = memmem(at, text->end - at, pattern, size);
		if (!at)
			break;
		if (whole && size && !is_whole(at, at + size)) {
			at++;
			continue;
		}
		at += size;
		text->start = at;
		pattern += size + !!pattern[size];
	}
	return pattern;
}

static bool has_pattern(const char *start, const char *end, const char *pattern, bool whole)
{
	return !*find_pieces(pattern, &(struct span){ start, end }, whole);
}

bool is_part_of(const struct rule *part, const struct rule *whole)
{
	return has_pattern(whole->folded, strchr(whole->folded, '\0'), part->folded, false);
}

static const char *search_on(const struct rule *rule, struct span *text)
{
	return find_pieces(rule->left_to_find, text,
			   is_yes(rule->answer) || rule->unquoted != rule->folded);
}

/* Returns the new size of the output. */
static size_t add_text(struct rules *rules, size_t size, const char *start, const char *end)
{
	char *output = allocated(realloc(rules->output, size + (end - start) + 1));

	rules->output = output;
	squeeze(output + size, output, (struct span){ start, end });
	return unify_quotes(output + size) - output;
}

void forget_output(struct rules *rules)
{
	rules->output = memset(rules->output ?: allocated(malloc(MARGIN)), ' ', MARGIN);
	rules->size = MARGIN;
	for (struct rule *rule = rules->items; rule < rules->end; rule++) {
		rule->left_to_find = rule->unquoted;
		rule->offset = MARGIN;
		rules->overlap = MAX(rules->overlap, strlen(rule->folded) + 2 * MARGIN);
	}
}

void search_output(struct rules *rules, struct span text)
{
	size_t size = add_text(rules, rules->size, text.start, text.end), dropped;
	char *output = rules->output;

	fold(output + rules->size);
	rules->size = size;
	if (size < SEARCH_BYTES + rules->overlap)
		return;
	dropped = size - rules->overlap;
	for (struct rule *rule = rules->items; rule < rules->end; rule++) {
		struct span rest = { output + rule->offset, output + size - MARGIN };

		rule->left_to_find = search_on(rule, &rest);
		rule->offset = MAX((size_t)(rest.start - output), dropped + MARGIN) - dropped;
	}
	memmove(output, output + dropped, rules->overlap);
	rules->size = rules->overlap;
}

/* "Password accepted. Host:" does not ask for what the rule 'Password' holds. */
static bool is_in_last_clause(const char *end, struct span prompt)
{
	if (has_word((struct span){ prompt.start, end }, "enter|type|give|paste|provide"))
		return true;
	for (; end < prompt.end && !strchr("([", *end); end++)
		if (strchr(".!,;", *end) && strchr(" ", end[1]))
			return false;
	return true;
}

/* The pieces before the last may be anywhere, and the last must end in @text. */
static void match_rule(struct rule *rule, const char *output, struct span text,
		       const struct prompt *prompt)
{
	bool whole = agrees(rule->answer, prompt);
	const char *last = strrchr(rule->folded, GAP), *left = rule->left_to_find;
	struct span rest = { output + rule->offset, text.end }, all = span_of(rest.start);
	struct match *match = &rule->match;
	size_t size;

	last = last ? last + 1 : rule->folded;
	size = MIN(strlen(last), (size_t)(text.start - rest.start));
	match->place = *search_on(rule, &all) ? NOWHERE : ABOVE;
	if (last > rule->folded && left < last) {
		char *pieces = allocated(strndup(left, last - left));
		bool missing = *find_pieces(pieces, &rest, whole);

		free(pieces);
		if (missing)
			return;
	}
	rest.start = MAX(rest.start, text.start - size + !!size);
	if (*find_pieces(last, &rest, whole))
		return;
	match->fits = true;
	match->whole = has_pattern(text.start - size, text.end, last, true);
	match->uses_above = !has_pattern(text.start, text.end, rule->folded, whole);
	match->place = *last || !match->uses_above ? IN_PROMPT : ABOVE;
	/* A placeholder under the question is no clause of it. */
	text.end = MIN(text.end, text.start + (prompt->title.end - prompt->title.start));
	match->asked_for = is_in_last_clause(rest.start, text);
}

enum place match_rules(struct rules *rules, const struct view *view, const struct prompt *prompt)
{
	size_t list = add_text(rules, rules->size, view->text, prompt->list.start);
	size_t start = add_text(rules, list, prompt->list.start, prompt->text.start);
	size_t end = add_text(rules, start, prompt->text.start, prompt->text.end);
	enum place nearest = NOWHERE;
	char *output;

	add_text(rules, end, prompt->text.end, strchr(prompt->text.end, '\0'));
	output = rules->output;
	for (struct rule *rule = rules->items; rule < rules->end; rule++) {
		const char *last = strrchr(rule->pattern, GAP) ?: rule->pattern;

		rule->match = (struct match){};
		rule->match.same_case = has_pattern(output + list, output + end, last, false);
	}
	fold(output + rules->size);
	for (struct rule *rule = rules->items; rule < rules->end; rule++) {
		/* A numbered list may be a menu, or only an account of what a yes would do. */
		bool menu = !(prompt->yes_or_no || is_yes_or_no(rule->answer)) ||
			    find_item(view, prompt->list, rule->answer, &(struct span){});
		struct span text = { output + (menu ? list : start), output + end };

		if (!rule->waiting)
			match_rule(rule, output, text, prompt);
		nearest = MAX(nearest, rule->match.place);
	}
	return nearest;
}
