// SPDX-License-Identifier: GPL-2.0-only
/*
 * Builds the rule that is suggested after a stop. It contains the text of the conflicting rules,
 * in screen order, so it matches the question and is more specific than any of them.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "feed.h"
#include "lib/cli.h"

#define ARROW	" =>"
#define DOTS	"..."
#define DIGITS	"0123456789"

/* The parts of the view's text that the rule is made of. */
struct excerpts {
	struct span *items;
	size_t count;
	const struct rule *printed;	/* the rule whose lost text has been printed, or NULL */
};

static void add_excerpt(struct excerpts *excerpts, struct span text)
{
	excerpts->items = allocated(reallocarray(excerpts->items, excerpts->count + 1,
						 sizeof(text)));
	excerpts->items[excerpts->count++] = text;
}

static int compare_starts(const void *a, const void *b)
{
	const struct span *first = a, *second = b;

	return first->start - second->start;
}

/* The question without the signs and counter before it, and its list of keys, which may change. */
static struct span find_stable_text(struct span title)
{
	struct span text = trim(title);

	for (struct span rest = text; rest.start < rest.end; text = trim(rest)) {
		struct span token = take_token(&rest);

		if (has_letters(token) || is_one_of(token.start, QUOTES))
			break;
	}
	for (const char *at = text.start; at + 1 < text.end; at++)
		if ((!strncmp(at, " [", 2) || !strncmp(at, " ([", 3)) && !is_quoted(at, title))
			text.end = at;
	while (ends_with_one_of(text, "."))
		text.end--;
	return text;
}

/* Whether a rule would read the character at @at as a wildcard. Several in a row are not one. */
static bool is_single_star(const char *at, struct span text)
{
	return *at == '*' && (at == text.start || at[-1] != '*') &&
	       (at + 1 == text.end || at[1] != '*');
}

/*
 * Escapes @text for a shell's single quotes. An arrow would end the text, so it becomes "...".
 * An asterisk gets a backslash, so that only a pattern's WILDCARD is read as one.
 */
static void print_text(struct span text)
{
	for (const char *at = text.start; at < text.end;) {
		if (!strncmp(at, ARROW, strlen(ARROW))) {
			fputs(" " DOTS, stderr);
			at += strlen(ARROW);
			continue;
		}
		if (is_single_star(at, text))
			fputs("\\*", stderr);
		else if (*at == WILDCARD)
			fputc('*', stderr);
		else if (*at == '\'')
			fputs("'\\''", stderr);
		else
			fputc(*at, stderr);
		at++;
	}
}

/*
 * Whether the rule's own text would match more than this question. A file's name, for example,
 * may also be mentioned in the changes to another file.
 */
static bool needs_whole_line(const struct rule *rule)
{
	if (rule->match.matches)
		return false;
	return rule->first_piece || rule->match.partial ||
	       (!is_no(rule->answer) && is_file_name(span_of(rule->text)));
}

static struct span find_line(const struct view *view, struct span text)
{
	const struct span *line = view->lines;

	while (line->end <= text.start)
		line++;
	return trim((struct span){ line->start, MAX(line->end, text.end) });
}

/* Compares as a rule does, so escapes and the kind of quote make no difference. */
static bool shows_piece(struct span text, struct span piece, bool whole)
{
	char *plain = allocated(malloc(text.end - text.start + 1));
	char *pattern = allocated(strndup(piece.start, piece.end - piece.start));
	struct span shown = { plain, normalize(plain, plain, text) };
	bool found;

	fold_case(plain);
	found = has_pattern(fold_case(pattern), shown, shown, whole);
	free(pattern);
	free(plain);
	return found;
}

/* Returns the first lines that show @piece and end after @from, or an empty span. */
static struct span find_lines_with(const struct view *view, const char *from, struct span piece,
				   bool whole)
{
	const struct span *first = view->lines, *end = view->lines + view->line_count;

	while (first < end && first->end <= from)
		first++;
	for (const struct span *last = first; last < end; last++) {
		if (!shows_piece((struct span){ first->start, last->end }, piece, whole))
			continue;
		while (first < last &&
		       shows_piece((struct span){ first[1].start, last->end }, piece, whole))
			first++;
		return trim((struct span){ first->start, last->end });
	}
	return (struct span){};
}

/* Returns the text after @from that @piece matches, or its lines if it is written differently. */
static struct span find_excerpt(const struct view *view, const char *from, struct span piece)
{
	char *text = allocated(strndup(piece.start, piece.end - piece.start));
	const char *found = strcasestr(from, text);

	free(text);
	if (found)
		return (struct span){ found, found + (piece.end - piece.start) };
	return find_lines_with(view, from, piece, false);
}

/* Prints a piece that has left the screen. The order of two rules' pieces there is unknown. */
static void print_lost_piece(struct excerpts *excerpts, const struct rule *rule, struct span piece)
{
	if (excerpts->printed && excerpts->printed != rule)
		return;
	excerpts->printed = rule;
	print_text(piece);
	fputs(" " DOTS " ", stderr);
}

/* Adds each piece of the rule's text that is in view. Any other came before, and is printed. */
static void add_pieces(struct excerpts *excerpts, const struct rule *rule, const struct view *view,
		       const struct prompt *prompt)
{
	const char *from = view->text;
	bool whole_line = needs_whole_line(rule);

	for (const char *rest = rule->pattern; *rest;) {
		struct span piece = take_piece(&rest), found;
		bool in_prompt = !*piece.end &&
				 (rule->first_piece || rule->match.place == IN_PROMPT);

		if (piece.start == piece.end)
			continue;
		found = find_excerpt(view, in_prompt ? MAX(from, prompt->list.start) : from, piece);
		if (found.start) {
			from = found.end;
			if (whole_line && from <= prompt->text.start)
				found = find_line(view, found);
			add_excerpt(excerpts, found);
		} else if (!in_prompt && from == view->text) {
			print_lost_piece(excerpts, rule, piece);
		}
		whole_line = false;
	}
}

/* The rule's own text would never match, so add the screen's wording, unless @words has it. */
static void add_loose_pieces(struct excerpts *excerpts, const struct rule *rule,
			     const struct view *view, struct span words)
{
	char *loose = loosen_quotes(span_of(rule->pattern));

	for (const char *rest = loose; *rest;) {
		struct span piece = take_piece(&rest), lines;

		if (!has_alphanumerics(piece) || shows_piece(words, piece, true))
			continue;
		lines = find_lines_with(view, view->text, piece, true);
		if (lines.start)
			add_excerpt(excerpts, lines);
		else if (!excerpts->printed)
			print_lost_piece(excerpts, rule, piece);
	}
	free(loose);
}

/* Only a rule with a gap settles some stops, so it names the first line above the question. */
static void add_first_line(struct excerpts *excerpts, const struct view *view, struct span words)
{
	const struct span *line = view->lines;

	while (line->end < words.start && !has_alphanumerics(*line))
		line++;
	if (line->end < words.start)
		add_excerpt(excerpts, trim(*line));
	else
		fputs(DOTS " ", stderr);
}

/* Returns the first counter in @text, such as the 2/3 of "(2/3)", or else its empty end. */
static struct span find_counter(struct span text)
{
	for (const char *at = text.start + 1; at < text.end; at++) {
		const char *slash = at + strspn(at, DIGITS), *end;

		if (slash == at || *slash != '/' || !strchr(" ([", at[-1]))
			continue;
		end = slash + 1 + strspn(slash + 1, DIGITS);
		if (end > slash + 1 && end < text.end && strchr(" )]", *end))
			return (struct span){ at, end };
	}
	return (struct span){ text.end, text.end };
}

/* The @counter is printed with wildcards, so that the rule matches the later questions too. */
static void print_excerpts(const struct excerpts *excerpts, struct span counter)
{
	const char *printed;

	qsort(excerpts->items, excerpts->count, sizeof(*excerpts->items), compare_starts);
	printed = excerpts->items->start;
	for (size_t i = 0; i < excerpts->count; i++) {
		struct span text = excerpts->items[i];

		if (text.start > printed)
			fputs(" " DOTS " ", stderr);
		text.start = MAX(text.start, printed);
		if (text.start <= counter.start && counter.end < text.end &&
		    counter.start < counter.end) {
			print_text((struct span){ text.start, counter.start });
			fputs("*/*", stderr);
			text.start = counter.end;
		}
		print_text(text);
		printed = MAX(printed, text.end);
	}
}

void suggest_rule(const struct view *view, const struct prompt *prompt, struct answer answer)
{
	bool keys = prompt->kind == TEXT_EDITOR || (view->mark_count && view->marks->boxed);
	struct span words = find_stable_text(prompt->title);
	const char *option = "--when '", *ending = " => ANSWER'";
	struct excerpts excerpts = {};

	if (words.start == words.end && !answer.conflict) {
		fputs("There is no text for a rule to match. Use --answer instead.\n", stderr);
		return;
	}
	if (prompt->password) {
		option = "--rules <(printf '%s => %s' '";
		ending = "' \"$SECRET\")";
	} else if (keys) {
		option = "--keys '";
		ending = " => KEYS'";
	}
	fprintf(stderr, "Suggested rule:  %s", option);
	add_excerpt(&excerpts, words);
	if (answer.needs_gap)
		add_first_line(&excerpts, view, words);
	else if (answer.conflict && is_found_loosely(answer.conflict))
		add_loose_pieces(&excerpts, answer.conflict, view, words);
	else if (answer.conflict)
		add_pieces(&excerpts, answer.conflict, view, prompt);
	if (answer.rule)
		add_pieces(&excerpts, answer.rule, view, prompt);
	print_excerpts(&excerpts, find_counter(words));
	fprintf(stderr, "%s\n", ending);
	free(excerpts.items);
}
