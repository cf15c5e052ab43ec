// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds each rule's text in the output. A command may print any amount between two questions, so
 * text that leaves the screen is searched as it goes, and only its end is kept.
 */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "items.h"
#include "lib/cli.h"
#include "match.h"

#define SEARCH_BYTES	(64 << 10)
/* This many bytes on each side of a match are enough to find the end of a word or quoted name. */
#define MARGIN		(NAME_MAX + 1)

bool is_part_of(const struct rule *part, const struct rule *whole)
{
	struct span text = span_of(whole->folded);

	return has_pattern(part->folded, text, text, false);
}

/* Whether @text has @piece as whole words, if the piece's quotes are ignored. */
static bool has_loose_piece(struct span piece, struct span text, struct span context)
{
	char *loose = loosen_quotes(piece);
	bool found = has_pattern(loose, text, context, true);

	free(loose);
	return found;
}

/* Whether has_loose_piece() finds every piece of @pattern, in any order. */
static bool has_loose_pieces(const char *pattern, struct span text, struct span context)
{
	while (*pattern)
		if (!has_loose_piece(take_piece(&pattern), text, context))
			return false;
	return true;
}

bool is_found_loosely(const struct rule *rule)
{
	return !rule->match.matches && (rule->match.reworded || rule->unquoted != rule->folded);
}

bool is_covered_by(const struct rule *rule, const struct rule *other, bool whole)
{
	struct span text = span_of(other->folded);
	struct span name = span_of(rule->first_piece ?: rule->folded);

	if (has_pattern(rule->folded, text, text, whole))
		return true;
	/* The same name without its quotes is no more specific. */
	return is_found_loosely(rule) && has_loose_pieces(rule->folded, text, text) &&
	       !has_pattern(other->folded, name, name, false);
}

static enum place nearer(enum place a, enum place b)
{
	if (a == IN_PROMPT || b == NOWHERE)
		return a;
	return b;
}

static bool has_wildcard(const struct rule *rule)
{
	return strchr(rule->folded, WILDCARD);
}

/* A no that matches too much is harmless. But a rule with a wildcard says where a word ends. */
static bool fits_part_of_a_word(const struct rule *rule)
{
	return is_no(rule->answer) && !has_wildcard(rule);
}

/* Resumes the rule's search. Advances @text past what it finds, and returns the missing pieces. */
static const char *resume_search(const struct rule *rule, bool whole, struct span *text,
				 struct span output)
{
	const struct progress *progress = whole ? &rule->as_words : &rule->in_part;

	text->start = output.start + progress->offset;
	return find_pieces(progress->left_to_find, text, output,
			   whole || rule->unquoted != rule->folded);
}

/* Appends normalized text after the first @size bytes of the output, and returns the new size. */
static size_t add_text(struct rules *rules, size_t size, const char *start, const char *end)
{
	char *output = allocated(realloc(rules->output, size + (end - start) + 1));

	rules->output = output;
	return normalize(output + size, output, (struct span){ start, end }) - output;
}

/* Stores @line after the output, in lower case, and returns it. @rules->size does not change. */
static struct span add_line(struct rules *rules, struct span line)
{
	size_t end = add_text(rules, rules->size, line.start, line.end);

	return (struct span){ fold_case(rules->output + rules->size), rules->output + end };
}

static void search_line(const struct rule *rule, struct subject_search *search, struct span line,
			bool indented)
{
	if (!rule->first_piece)
		return;
	search_for_subject(search, &rule->subject, line, indented,
			   has_pattern(rule->first_piece, line, line, !fits_part_of_a_word(rule)));
	if (strchr(rule->first_piece, '\'') &&
	    has_loose_piece(span_of(rule->first_piece), line, line))
		search->has_bare_name = true;
}

void forget_output(struct rules *rules)
{
	if (!rules->output)
		rules->output = allocated(malloc(MARGIN));
	memset(rules->output, ' ', MARGIN);
	rules->size = MARGIN;
	for (struct rule *rule = rules->items; rule < rules->end; rule++) {
		rule->in_part = (struct progress){ rule->unquoted, MARGIN };
		rule->as_words = rule->in_part;
		rule->lost_lines = (struct subject_search){};
		rules->overlap = MAX(rules->overlap, strlen(rule->folded) + 3 * MARGIN);
	}
}

/* Searches the output, before its first @dropped bytes are thrown away. */
static struct progress advance(const struct rule *rule, bool whole, struct span output,
			       size_t dropped)
{
	struct span rest = { .end = output.end - MARGIN };
	const char *left = resume_search(rule, whole, &rest, output);
	size_t offset = MAX((size_t)(rest.start - output.start), dropped + MARGIN);

	return (struct progress){ left, offset - dropped };
}

void search_output(struct rules *rules, struct span text)
{
	struct span line = add_line(rules, text), output = { rules->output, line.end };
	size_t dropped;

	for (struct rule *rule = rules->items; rule < rules->end; rule++)
		search_line(rule, &rule->lost_lines, line, *text.start == ' ');
	rules->size = output.end - output.start;
	if (rules->size < SEARCH_BYTES + rules->overlap)
		return;
	dropped = rules->size - rules->overlap;
	for (struct rule *rule = rules->items; rule < rules->end; rule++) {
		rule->in_part = advance(rule, false, output, dropped);
		rule->as_words = advance(rule, true, output, dropped);
	}
	memmove(rules->output, rules->output + dropped, rules->overlap);
	rules->size = rules->overlap;
}

static void search_lines_above(struct rules *rules, const struct view *view,
			       const struct prompt *prompt)
{
	bool needed = false;

	for (struct rule *rule = rules->items; rule < rules->end; rule++) {
		/* The lines on the screen continue the search of those that have left it. */
		rule->above = rule->lost_lines;
		if (rule->first_piece)
			needed = true;
	}
	for (const struct view_row *at = view->rows; needed && at < view->end; at++) {
		struct span line = view->lines[at->line];

		if (line.start >= prompt->text.start)
			break;
		if (at > view->rows && at->line == at[-1].line)
			continue;
		line = add_line(rules, line);
		for (struct rule *rule = rules->items; rule < rules->end; rule++)
			search_line(rule, &rule->above, line, is_blank(at->row->cells->text));
	}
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

static size_t shortest_match(const char *piece)
{
	size_t size = 0;

	for (; *piece; piece++)
		if (*piece != WILDCARD)
			size++;
	return size;
}

/* The pieces before the last may be anywhere in @output, and the last must end in @text. */
static struct match find_match(const struct rule *rule, bool whole, struct span output,
			       struct span text, const struct prompt *prompt)
{
	const struct progress *progress = whole ? &rule->as_words : &rule->in_part;
	const char *last = strrchr(rule->folded, GAP), *left = progress->left_to_find;
	struct span rest = { output.start + progress->offset, text.end }, all = output;
	struct match match = { .same_case = rule->match.same_case };
	size_t size;

	last = last ? last + 1 : rule->folded;
	size = MIN(shortest_match(last), (size_t)(text.start - rest.start));
	match.place = *resume_search(rule, whole, &all, output) ? NOWHERE : ABOVE;
	if (last > rule->folded && left < last) {
		char *pieces = allocated(strndup(left, last - left));
		bool missing = *find_pieces(pieces, &rest, output, whole);

		free(pieces);
		if (missing)
			return match;
	}
	/* The last piece may start above the prompt, but at least its last byte must be inside. */
	rest.start = MAX(rest.start, size ? text.start - (size - 1) : text.start);
	if (*find_pieces(last, &rest, output, whole))
		return match;
	match.matches = true;
	match.whole = has_pattern(last, (struct span){ text.start - size, text.end }, output, true);
	match.uses_above = !has_pattern(rule->folded, text, output, whole);
	match.place = *last || !match.uses_above ? IN_PROMPT : ABOVE;
	/* A placeholder on the line under the question is not one of its clauses. */
	text.end = MIN(text.end, text.start + (prompt->title.end - prompt->title.start));
	match.asked_for = is_in_last_clause(rest.start, text);
	return match;
}

/*
 * Any answer other than a no may agree to something, so its rule must match whole words. The
 * exceptions agree to nothing: a password, and a value at a prompt in Chinese or Japanese, which
 * have no spaces between words.
 */
static bool needs_whole_words(const struct rule *rule, const struct prompt *prompt)
{
	if (fits_part_of_a_word(rule))
		return false;
	if (agrees(rule->answer, prompt) || is_decision(prompt) || has_wildcard(rule))
		return true;
	return !prompt->password && !is_wide(rule->folded);
}

/* Whether a rule that matches from above may have matched what its last answer printed. */
static bool may_match_a_result(const struct rule *rule)
{
	enum subject_verdict verdict = rule->above.verdict;

	if (!rule->match.uses_above || !*rule->subject.text || verdict == SUBJECT_ALIKE)
		return false;
	return verdict != SUBJECT_UNCERTAIN || !is_no(rule->answer);
}

/*
 * Whether a rule that does not match was probably meant for the prompt @text. For example, cp asks
 * "overwrite 'dst/c.txt'?", which has neither 'c.txt' nor "c.txt ... overwrite".
 */
static bool is_reworded(const struct rule *rule, struct span output, struct span text)
{
	const char *last = strrchr(rule->folded, GAP);

	if (rule->unquoted != rule->folded)
		return has_pattern(rule->unquoted, text, output, true);
	/* A rule that has matched a question is known to be written as the command writes it. */
	if (!rule->declines || rule->settled)
		return false;
	if (last && rule->above.has_bare_name)
		return has_loose_pieces(last + 1, text, output);
	return has_loose_pieces(rule->folded, text, output);
}

static void match_rule(struct rule *rule, struct span output, struct span text,
		       const struct prompt *prompt)
{
	bool whole = needs_whole_words(rule, prompt);
	struct match *match = &rule->match, in_part;

	*match = find_match(rule, whole, output, text, prompt);
	if (match->matches && may_match_a_result(rule)) {
		*match = (struct match){ .place = ABOVE,
					 .uncertain = rule->above.verdict != SUBJECT_RESULT };
		return;
	}
	if (!match->matches && is_reworded(rule, output, text)) {
		/* Like text above the prompt, this can stop the run, but cannot answer. */
		*match = (struct match){ .place = ABOVE, .reworded = true };
		return;
	}
	/* Chinese and Japanese have no spaces between words, so whole words cannot be told. */
	if (match->place && !match->whole && !is_wide(rule->folded))
		match->words_above = find_match(rule, true, output, text, prompt).place == ABOVE;
	if (match->matches || !whole || agrees(rule->answer, prompt) || has_wildcard(rule))
		return;
	/* An answer such as d may be meant to decline, so part of a word can still stop the run. */
	in_part = find_match(rule, false, output, text, prompt);
	match->partial = in_part.place && !match->place;
	match->uncertain = in_part.matches;
	match->place = nearer(match->place, in_part.place);
}

enum place match_rules(struct rules *rules, const struct view *view, const struct prompt *prompt)
{
	enum place nearest = NOWHERE;
	size_t list, start, end, size;
	struct span output;

	search_lines_above(rules, view, prompt);
	/* Append the view in four parts, to learn the offsets of its list and its prompt. */
	list = add_text(rules, rules->size, view->text, prompt->list.start);
	start = add_text(rules, list, prompt->list.start, prompt->text.start);
	end = add_text(rules, start, prompt->text.start, prompt->text.end);
	size = add_text(rules, end, prompt->text.end, strchr(prompt->text.end, '\0'));
	output = (struct span){ rules->output, rules->output + size };
	for (struct rule *rule = rules->items; rule < rules->end; rule++) {
		const char *last = strrchr(rule->pattern, GAP) ?: rule->pattern;
		struct span text = { output.start + list, output.start + end };

		rule->match = (struct match){ .same_case = has_pattern(last, text, output, false) };
	}
	fold_case(rules->output + rules->size);
	for (struct rule *rule = rules->items; rule < rules->end; rule++) {
		/* A numbered list may be a menu, or only an account of what a yes would do. */
		bool menu = !(prompt->yes_or_no || is_yes_or_no(rule->answer)) ||
			    find_item(view, prompt->list, rule->answer, &(struct span){});
		struct span text = { output.start + (menu ? list : start), output.start + end };

		if (!rule->waiting)
			match_rule(rule, output, text, prompt);
		nearest = nearer(nearest, rule->match.place);
	}
	return nearest;
}
