// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "classify.h"

#define NEAR_LINES	10
#define QUESTION_MARKS	"?？"
#define PROMPT_SIGNS	":：>›»❯"
#define SPINNERS	"|/-\\"
#define MASKS		"*•▪●·"
#define OPEN_QUESTIONS	"what|which|where|who|whom|whose|how|when|why|welche*|wie|wo|wohin|" \
			"quel*|où|combien|qué|cuál|dónde"
#define VALUES		"name|username|path|port|host|hostname|address|email|url|choice|" SECRETS
#define NO_SUBJECT	YES_OR_NO "|please|answer|type|enter|press|either|with|must|you|your|a|" \
			"invalid|unrecognized|unknown|not|valid|input|response|reply|choice|" \
			"option|sorry|try|again|the|fingerprint"

static bool offers_yes_or_no(struct span span)
{
	return (has_word(span, "y|yes|j/n|ja/nein|o/n|oui/non|s/n") &&
		has_word(span, "n|no|nein|non|type")) ||
	       has_word(span, "yn|ynq|yna|ynaq|ny") || contains(span, "是/否");
}

/* What follows the last of @signs that has a space and more text after it. */
static struct span last_clause(struct span line, const char *signs)
{
	line = trim(line);
	for (const char *at = line.start; at + 2 < line.end; at++)
		if (strchr(signs, *at) && at[1] == ' ' && is_letter(at + 2))
			line.start = at + 2;
	return line;
}

/* It is one as "rm: remove 'a'?" and "Is this OK? (yes)" are, and "Which one?" is not. */
static bool is_plain_question(struct span line)
{
	const char *mark = memrchr(line.start, '?', line.end - line.start);
	struct span clause = last_clause((struct span){ line.start, mark ?: line.end }, ".:,!");
	struct span rest = clause, first = take_word(&rest), second = take_word(&rest);
	struct span hint = { mark ?: line.end, line.end };

	if (has_word((struct span){ first.start, second.end }, OPEN_QUESTIONS) ||
	    contains(clause, " or ") || (!has_letters(rest) && has_word(clause, VALUES)))
		return false;
	if (has_word(hint, "y|n|yes|no"))
		return true;
	/* The libraries that start a prompt with "? " always show a hint for yes or no. */
	return ends_with_one_of(line, QUESTION_MARKS) && has_letters(line) &&
	       !is_one_of(trim(line).start, QUESTION_MARKS);
}

static bool asks_for_enter(struct span line)
{
	struct span clause = last_clause(line, ".!:"), rest = clause;

	return has_word(take_word(&rest), "press|hit|please") && has_word(clause, "press|hit") &&
	       has_word(rest, "enter|return|any key") &&
	       !has_word(rest, "help|default*|skip|keep|for|and press");
}

static bool gives_an_order(struct span line)
{
	struct span rest = line;

	return asks_for_enter(line) || has_word(take_word(&rest), "enter") ||
	       has_word(line, "please enter|any key");
}

static enum confidence judge_open_line(struct span line)
{
	bool spaced = line.end[-1] == ' ';

	line = trim(line);
	if (ends_with_one_of(line, QUESTION_MARKS) || contains(line, "? ") ||
	    offers_yes_or_no(line) || (names_a_secret(line) && ends_with_one_of(line, ":：")))
		return PLAIN;
	line.end -= ends_with_one_of(line, SPINNERS);
	if (ends_with_one_of(line, PROMPT_SIGNS "]") || (spaced && ends_with_one_of(line, ")")))
		return LIKELY;
	return gives_an_order(line) ? FAINT : ends_with_one_of(line, ".…%") ? NO_SIGN : OPEN_LINE;
}

/* The command has finished its line, so only the last two can be asking. */
static enum confidence judge_finished_lines(const struct view *view)
{
	for (int i = view->line_count, seen = 0; i-- && seen < 2;) {
		struct span line = view->lines[i];

		if (!has_letters(line))
			continue;
		if (ends_with_one_of(line, QUESTION_MARKS) ||
		    (ends_with_one_of(line, ":])") &&
		     (contains(line, "? ") || offers_yes_or_no(line))))
			return PLAIN;
		if (!seen++ && (ends_with_one_of(line, ":：>") || gives_an_order(line)))
			return FAINT;
	}
	return NO_SIGN;
}

static enum confidence judge_confidence(const struct view *view, enum kind kind, bool dialog)
{
	struct span open = trim(view->typed);
	enum confidence confidence = open.start < open.end ? judge_open_line(view->typed) : NO_SIGN;

	if (kind == PAGER || kind == TEXT_EDITOR)
		return PLAIN;
	/* It may still be thinking about the last answer. */
	if (!view->changed && view->raw)
		return NO_SIGN;
	if ((dialog && view->mark_count) ||
	    ((dialog || view->placed_caret) && confidence >= LIKELY))
		return CERTAIN;
	if (kind == MENU || view->drawn_caret)
		return PLAIN;
	if (open.start == open.end && (view->hidden_cursor || view->full_screen))
		confidence = OPEN_LINE;
	return MAX(confidence, judge_finished_lines(view));
}

static bool is_item_number(struct span number, const char *start, const char *end)
{
	return number.start < number.end && number.end + 2 < end &&
	       strspn(number.start, "0123456789") == (size_t)(number.end - number.start) &&
	       (number.start == start || strchr(" [(", number.start[-1])) &&
	       ((strchr(").]:", *number.end) && number.end[1] == ' ') ||
		(!strncmp(number.end, " - ", 3) && number.start == start));
}

/* A line may hold several, as bash's select prints them. Then each has a bracket. */
bool take_item(struct span *span, struct span *number, struct span *label)
{
	struct span line = trim(*span), rest = line, next;

	*number = take_word(&rest);
	if (!is_item_number(*number, line.start, line.end))
		return false;
	label->start = number->end + 2;
	do
		next = take_word(&rest);
	while (next.start < next.end &&
	       !(is_item_number(next, line.start, line.end) && *next.end == ')' &&
		 next.start[-1] == ' '));
	*label = trim((struct span){ label->start, MAX(label->start, next.start) });
	span->start = next.start;
	return true;
}

static bool is_item(struct span line)
{
	struct span number, label;

	return take_item(&line, &number, &label);
}

/* Whether arrows come first. A program that wants one key would take them for its answer. */
static bool shows_menu(const struct view *view, struct span line)
{
	const struct cursor *cursor = &view->screen->cursor;
	bool typing = !view->hidden_cursor && (cursor->column || view->full_screen);

	/* If both buttons are shaded, the screen does not say which is marked. */
	if (!view->mark_count || has_word(line, "any key|y/n|yes/no") ||
	    (is_marked(view, "yes") && is_marked(view, "no")))
		return false;
	for (const struct mark *mark = view->marks; mark < view->marks + view->mark_count; mark++)
		if (mark->under_cursor ||
		    (typing ? mark->pointed && mark->row->number > cursor->row :
			      mark->listed || has_word(span_of(view->text), "yes")))
			return true;
	return false;
}

static enum kind choose_kind(const struct view *view, const struct tty_state *tty, struct span line)
{
	struct span program = span_of(tty->activity.program), open = trim(view->typed);

	if (!view->raw)
		return LINE;
	if (contains(open, "--More--") || contains(open, "(END)") ||
	    (equals(open, ":") && view->input->number == ROWS - 1) ||
	    (has_word(program, "less|more|pager") && open.start < open.end))
		return PAGER;
	if (view->full_screen &&
	    (has_word(program, "vi|vim|nvim|nano|pico|emacs|editor|micro|joe|mcedit|hx|mg") ||
	     (!view->framed && !view->mark_count && !view->hidden_cursor && !view->shaded_caret &&
	      !view->screen->cursor.column)))
		return TEXT_EDITOR;
	return shows_menu(view, line) ? MENU : KEY;
}

/* The nearest line from @line up that holds more than a sign or a hint. */
static int find_subject(const struct view *view, int line)
{
	while (line > 0 && !has_letters(view->lines[line]))
		line--;
	for (int above = line; above >= 0; above--)
		if (digest_subject(view->lines[above], YES_OR_NO))
			return above;
	return line;
}

static int find_first_line(const struct view *view, enum kind kind, int last)
{
	const struct mark *mark = view->marks;
	int first = find_subject(view, last), item = last;

	if (view->mark_count && (kind == MENU || !view->input)) {
		/* A toggle may stand on the line of its question. */
		bool beside = mark->first_item == mark->row &&
			      has_words(mark->row->row, 0, mark->from);

		return find_subject(view, MAX(0, mark->first_item->line - !beside));
	}
	/* What stands before a drawn caret may be a default, under the question. */
	if (view->drawn_caret && first == last && first &&
	    !contains(view->typed, ": ") && !contains(view->typed, "? "))
		return find_subject(view, first - 1);
	while (item && (is_item(view->lines[item - 1]) || !has_letters(view->lines[item - 1])))
		item--;
	for (int i = item; i < last; i++)
		if (is_item(view->lines[i]) && !offers_yes_or_no(view->lines[last]) &&
		    !is_plain_question(view->lines[last]))
			return find_subject(view, MAX(0, item - 1));
	return first;
}

/* @line is the prompt without any list, and a @field is a widget that takes text. */
static void find_yes(struct prompt *prompt, const struct view *view, struct span line, bool field)
{
	struct span text = prompt->text, all = trim(span_of(view->text));

	if (prompt->kind == MENU || (view->mark_count && !field) || text.start < line.start) {
		prompt->yes_or_no = has_word(text, "yes") && has_word(text, "no");
		if (prompt->yes_or_no || (is_marked(view, "ok") && !has_word(text, "cancel")))
			prompt->yes = "y";
		if (prompt->yes || prompt->kind == MENU)
			return;
	}
	prompt->offers_keys = offers_yes_or_no(line);
	prompt->yes_or_no = prompt->offers_keys ||
			    (!field && (all.start == all.end || is_plain_question(line)));
	if (prompt->yes_or_no)
		prompt->yes = has_word(line, "yes") && !has_word(line, "y") ? "yes" : "y";
	else if (!field && asks_for_enter(line))
		prompt->yes = "";
}

struct prompt classify(const struct view *view, const struct tty_state *tty)
{
	int end = view->line_count - 1, last = view->input ? view->input->line : end, first;
	struct span line = { view->lines[find_subject(view, last)].start, view->lines[last].end };
	struct prompt prompt = { .kind = choose_kind(view, tty, line) };
	bool dialog = view->framed && prompt.kind != PAGER;
	bool field = view->drawn_caret || (dialog && !view->hidden_cursor);

	first = dialog ? 0 : find_first_line(view, prompt.kind, last);
	prompt.text = (struct span){ view->lines[first].start,
				     view->lines[dialog || view->mark_count ? end : last].end };
	prompt.title = view->lines[first];
	for (int i = first; i < end && !has_letters(prompt.title); i++)
		prompt.title = view->lines[i + 1];
	prompt.near = view->lines[MAX(0, first - NEAR_LINES)].start;
	prompt.confidence = judge_confidence(view, prompt.kind, dialog);
	prompt.repeats = !digest_subject((struct span){ MAX(view->lines->start, prompt.near),
							prompt.text.end }, NO_SUBJECT);

	if (field)
		line = prompt.text;
	prompt.hides = !view->raw && !tty->echoes;
	if (prompt.kind != TEXT_EDITOR && !prompt.hides)
		find_yes(&prompt, view, line, field);
	if (prompt.kind != MENU && !prompt.yes) {
		prompt.password = prompt.hides || names_a_secret(line);
		prompt.may_hide = prompt.password || has_word(line, "code|key|masked|hidden");
	}
	return prompt;
}

size_t count_masks(const struct view *view)
{
	struct span line = view->typed;
	size_t count = 0;

	for (; line.start < line.end; count++) {
		line.end = previous_character(line.end, line.start);
		if (!is_one_of(line.end, MASKS))
			break;
	}
	return count;
}

/* Whether the line holds no new letter but the key's. A hint such as "(my-app)" may have gone. */
static bool is_same_line(struct span before, struct span after)
{
	for (const char *at = after.start; at < after.end; at++) {
		while (before.start < before.end && !is_letter(before.start))
			before.start++;
		if (is_letter(at) && (before.start == before.end || *at != *before.start++))
			return false;
	}
	return true;
}

static bool shows_key(const struct view *before, const struct view *after, const char *key)
{
	struct span line = *key == ' ' ? after->typed : trim(after->typed);
	const char *last;

	if (!after->input || line.start == line.end ||
	    (before->column == after->column &&
	     digest(0, before->typed, NULL) == digest(0, after->typed, NULL)))
		return false;
	last = previous_character(line.end, line.start);
	if (!count_masks(after) && strncasecmp(last, key, character_size(key)))
		return false;
	/* The key may have scrolled a full field. */
	return is_same_line(before->typed, (struct span){ line.start, last }) ||
	       (after->framed && before->input && before->input->row == after->input->row);
}

enum kind reclassify(const struct prompt *prompt, const struct view *before,
		     const struct view *after, const char *answer, bool settled)
{
	if (shows_key(before, after, answer))
		return FIELD;
	if (!settled || digest_words(before) != digest_words(after))
		return KEY;
	/* A yes or a no is never a secret, whatever the question speaks of. */
	if (prompt->may_hide && !is_yes_or_no(answer))
		return HIDDEN;
	return after->mark_count ? MENU : KEY;
}
