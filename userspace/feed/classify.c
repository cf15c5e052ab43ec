// SPDX-License-Identifier: GPL-2.0-only
/* Finds the prompt in a view, and works out its kind and the answers that it accepts. */
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "classify.h"
#include "enter.h"
#include "items.h"

#define QUESTION_MARKS	"?？"
#define PROMPT_SIGNS	":：>›»❯"
#define SPINNERS	"|/-\\"
#define MASKS		"*•▪●·"
#define VALUES		"name|username|path|port|host|hostname|address|email|url|choice|" SECRETS
#define FREE_TEXT	"path|folder|directory|username|hostname|host|port|address|email|url|" \
			"code|paste"
#define NO_SUBJECT	YES_OR_NO "|please|answer|type|enter|press|either|with|must|you|your|a|" \
			"invalid|unrecognized|unknown|not|valid|input|response|reply|choice|" \
			"option|sorry|try|again|the|fingerprint"
#define FILLERS		NO_SUBJECT "|do|would|are|is|shall|should|want|wish|like|to|sure|really"
#define CONTINUE_WORDS	"continue|proceed|go|ok|okay|sure|correct|right|this|these|them|all|you"

static bool offers_yes_or_no(struct span span)
{
	struct choices choices = find_choices(span);

	return has_yes_and_no(&choices) ||
	       (has_word(span, YES_WORDS) && has_word(span, NO_WORDS "|type")) ||
	       (has_word(span, "yes") && has_word(span, "enter|answer|write|say|reply")) ||
	       contains(span, "是/否");
}

/* Whether @line takes yes or no without listing them, as "remove 'a'?" does and "Which?" not. */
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
	return (ends_with_one_of(line, QUESTION_MARKS) || equals(trim(hint), "?...")) &&
	       has_letters(line) && !is_one_of(trim(line).start, QUESTION_MARKS);
}

static bool gives_an_instruction(struct span line)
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
	if (ends_with_one_of(line, SPINNERS))
		line.end--;
	if (ends_with_one_of(line, PROMPT_SIGNS "]") || (spaced && ends_with_one_of(line, ")")))
		return LIKELY;
	if (gives_an_instruction(line))
		return FAINT;
	/* "Working..." and "50%" only report progress. */
	if (ends_with_one_of(line, ".…%"))
		return NO_SIGN;
	return OPEN_LINE;
}

/* Looks for a question in the last two lines that have any letters. */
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
		if (!seen && (ends_with_one_of(line, ":：>") || gives_an_instruction(line)))
			return FAINT;
		seen++;
	}
	return NO_SIGN;
}

static enum confidence judge_confidence(const struct view *view, enum prompt_kind kind, bool dialog)
{
	struct span open = trim(view->typed);
	enum confidence confidence = open.start < open.end ? judge_open_line(view->typed) : NO_SIGN;

	if (kind == PAGER || kind == TEXT_EDITOR)
		return PLAIN;
	if ((dialog && view->mark_count) ||
	    ((dialog || view->placed_caret) && confidence >= LIKELY))
		return CERTAIN;
	if (kind == MENU || view->drawn_caret)
		return PLAIN;
	if (open.start == open.end && (view->hidden_cursor || view->full_screen))
		confidence = OPEN_LINE;
	return MAX(confidence, judge_finished_lines(view));
}

/* Whether it is safe to press arrows. A program that wants one key would read one as its answer. */
static bool shows_menu(const struct view *view, struct span line)
{
	const struct cursor *cursor = &view->screen->cursor;
	bool typing = !view->hidden_cursor && (cursor->column || view->full_screen);

	/* If both buttons are highlighted, the screen does not say which is marked. */
	if (!view->mark_count || has_word(line, "any key|y/n|yes/no") ||
	    (is_marked(view, "yes") && is_marked(view, "no")))
		return false;
	for (int i = 0; i < view->mark_count; i++) {
		const struct mark *mark = &view->marks[i];

		if (mark->under_cursor)
			return true;
		/* A menu that filters as you type has its items below the cursor. */
		if (typing && mark->pointed && mark->row->number > cursor->row)
			return true;
		if (!typing && (mark->listed || has_word(span_of(view->text), "yes")))
			return true;
	}
	return false;
}

static enum prompt_kind choose_kind(const struct view *view, const struct tty_state *tty,
				    struct span line)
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
	     (!view->framed && !view->mark_count && !view->hidden_cursor &&
	      !view->highlighted_caret && !view->screen->cursor.column)))
		return TEXT_EDITOR;
	return shows_menu(view, line) ? MENU : KEY;
}

/* The nearest line from @line up that holds more than a sign or a hint. */
static int find_subject(const struct view *view, int line)
{
	while (line > 0 && !has_letters(view->lines[line]))
		line--;
	for (int above = line; above >= 0; above--)
		if (hash_subject(view->lines[above], YES_OR_NO))
			return above;
	return line;
}

/* The first line of the numbered items that stand just above line @last, or else @last. */
static int find_list(const struct view *view, int last)
{
	int first = last;

	for (int i = last - 1; i >= 0; i--) {
		if (is_item(view->lines[i]))
			first = i;
		else if (has_letters(view->lines[i]))
			break;
	}
	return offers_yes_or_no(view->lines[last]) ? last : first;
}

/* Whether the text before the caret is only a default, whose question is on the line above. */
static bool is_default_alone(const struct view *view)
{
	struct span typed = view->typed;

	return !contains(typed, ": ") && !contains(typed, "? ") &&
	       (view->drawn_caret ||
		(view->raw && has_letters(typed) && is_blank(view->input->row->cells->text) &&
		 judge_open_line(typed) <= OPEN_LINE));
}

static int find_first_line(const struct view *view, enum prompt_kind kind, int last)
{
	const struct mark *mark = view->marks;
	int first = find_subject(view, last);

	if (view->mark_count && (kind == MENU || !view->input)) {
		/* A toggle may stand on the line of its question. */
		bool beside = mark->first_item == mark->row &&
			      has_words(mark->row->row, 0, mark->from);
		int line = mark->first_item->line;

		if (!beside && line > 0)
			line--;
		return find_subject(view, line);
	}
	if (first && first == last && is_default_alone(view))
		return find_subject(view, first - 1);
	return find_list(view, last) < last ? last : first;
}

/* Returns the line that asks. The caption in the border is skipped, as many dialogs share one. */
static struct span find_dialog_title(const struct view *view)
{
	struct span title = {};
	char cells[ROW_BYTES + 1];

	for (const struct view_row *at = view->rows; at < view->end; at++) {
		struct span line = view->lines[at->line];

		copy_cells(cells, at->row, 0, at->row->used);
		if (has_letters(line) && has_border(at->row, 0, at->row->used) &&
		    !strstr(cells, "──") &&
		    (!title.start || ends_with_one_of(line, QUESTION_MARKS ":")))
			title = line;
	}
	return title.start ? title : view->lines[find_subject(view, view->line_count - 1)];
}

/* The result is never 0, which stands for no topic. */
static uint64_t find_topic(struct span title)
{
	for (struct span rest = title; rest.start < rest.end;) {
		struct span word = take_word(&rest);

		if (has_letters(word) && !has_word(word, FILLERS))
			return hash_text(0, word, NULL) | 1;
	}
	return 1;
}

/* Some prompts want "yes" in full, or in a particular letter case. */
static const char *spell_yes(struct span line)
{
	if (!has_word(line, "yes") || has_word(line, "y"))
		return "y";
	if (contains(line, "YES") || has_word(line, "capital*|uppercase"))
		return "YES";
	return contains(line, "Yes") && !contains(line, "yes") ? "Yes" : "yes";
}

static struct span find_line_above(const struct view *view, struct span line)
{
	struct span above = { line.start, line.start };

	for (int i = 0; i < view->line_count && view->lines[i].end < line.start; i++)
		if (has_letters(view->lines[i]))
			above = view->lines[i];
	return above;
}

/* Sets the answers that agree and decline, if there are any. A @field is a widget for text. */
static void find_yes(struct prompt *prompt, const struct view *view, struct span line, bool field)
{
	struct span text = prompt->text, all = trim(span_of(view->text));

	if (prompt->kind == MENU || (view->mark_count && !field)) {
		prompt->yes_or_no = has_word(text, "yes") && has_word(text, "no");
		if (prompt->yes_or_no || (is_marked(view, "ok") && !has_word(text, "cancel")))
			prompt->yes = "y";
		if (prompt->yes_or_no)
			prompt->no = "n";
		if (prompt->yes || prompt->kind == MENU)
			return;
	}
	prompt->offers_keys = offers_yes_or_no(line);
	prompt->yes_or_no = prompt->offers_keys ||
			    (find_item(view, prompt->list, "y", &text) &&
			     find_item(view, prompt->list, "n", &text)) ||
			    (!field && is_plain_question(line) &&
			     (!contains(prompt->list, "1) ") || has_word(line, CONTINUE_WORDS)));
	if (prompt->yes_or_no) {
		prompt->yes = spell_yes((struct span){ line.start, all.end });
		prompt->no = strcmp(prompt->yes, "y") ? "no" : "n";
	} else if (!field && offers_only_enter(line, find_line_above(view, line))) {
		prompt->yes = "";
	}
}

/* A numbered list may be only instructions, or suggestions, if the prompt asks for other text. */
static bool asks_for_an_item(const struct prompt *prompt)
{
	struct span text = prompt->text;

	if (prompt->password || (prompt->kind != LINE && prompt->kind != KEY))
		return false;
	if (has_word(text, "number|choice|choose|select*|pick|which|option"))
		return !has_word(text, "or") || !has_word(text, FREE_TEXT "|new|own|custom");
	return !has_word(text, FREE_TEXT "|name");
}

struct prompt classify(const struct view *view, const struct tty_state *tty)
{
	int end = view->line_count - 1, last = view->input ? view->input->line : end, first, list;
	struct span line = { view->lines[find_subject(view, last)].start, view->lines[last].end };
	struct prompt prompt = { .kind = choose_kind(view, tty, line) };
	struct span all = trim(span_of(view->text));
	bool dialog = view->framed && prompt.kind != PAGER;
	bool field = view->drawn_caret || (dialog && !view->hidden_cursor);

	first = dialog ? 0 : find_first_line(view, prompt.kind, last);
	list = first == last ? find_list(view, last) : first;
	/* A numbered list includes its heading. */
	if (list < first)
		list = find_subject(view, MAX(0, list - 1));
	/* The choices of a dialog or a menu may continue below the cursor. */
	if (dialog || view->mark_count)
		last = end;
	prompt.text = (struct span){ view->lines[first].start, view->lines[last].end };
	prompt.list = (struct span){ view->lines[list].start, prompt.text.start };
	prompt.confidence = judge_confidence(view, prompt.kind, dialog);
	prompt.blank = all.start == all.end;
	prompt.repeats = !hash_subject(prompt.text, NO_SUBJECT);

	if (field || list < first)
		line = prompt.text;
	prompt.hides = !view->raw && !tty->echoes;
	if (prompt.kind != TEXT_EDITOR && !prompt.hides)
		find_yes(&prompt, view, line, field);
	if (prompt.kind != MENU && !prompt.yes) {
		prompt.password = prompt.hides || names_a_secret(line);
		prompt.may_hide = prompt.password || has_word(line, "code|key|masked|hidden");
	}
	if ((prompt.kind == LINE || prompt.kind == KEY) && !prompt.password && list == first &&
	    !view->mark_count)
		prompt.choices = find_choices(line);
	prompt.numbered = list < first && asks_for_an_item(&prompt);
	if (dialog)
		prompt.title = find_dialog_title(view);
	else if (is_item(view->lines[list]) || (prompt.yes && !prompt.repeats))
		prompt.title = view->lines[first];
	else
		prompt.title = view->lines[list];
	prompt.topic = find_topic(prompt.title);
	prompt.visible = (prompt.confidence != NO_SIGN || prompt.yes) && !view->stale;
	/* Nothing new was drawn, so the command may still be acting on the previous answer. */
	if (!view->changed && view->raw && prompt.kind != PAGER && prompt.kind != TEXT_EDITOR)
		prompt.confidence = NO_SIGN;
	return prompt;
}

/* The letters j, o and s mean yes only if the prompt pairs them with n, as in [o/N]. */
bool agrees(const char *answer, const struct prompt *prompt)
{
	return is_yes(answer) || (prompt->yes && !strcmp(answer, prompt->yes)) ||
	       (is_among(span_of(answer), YES_LETTERS) &&
		find_word(prompt->text, (char[]){ *answer, '/', 'n', '\0' }, true));
}

bool is_decision(const struct prompt *prompt)
{
	return prompt->yes || prompt->choices.count;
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

/* Whether the letters of @after are a prefix of those of @before, which may have lost a hint. */
static bool is_same_line(struct span before, struct span after)
{
	for (const char *at = after.start; at < after.end; at++) {
		while (before.start < before.end && !is_letter(before.start))
			before.start++;
		if (!is_letter(at))
			continue;
		if (before.start == before.end || *at != *before.start)
			return false;
		before.start++;
	}
	return true;
}

/* Whether @key, or a mask in its place, has appeared just before the caret. */
static bool shows_key(const struct view *before, const struct view *after, const char *key)
{
	struct span line = *key == ' ' ? after->typed : trim(after->typed);
	const char *last;

	if (!after->input || line.start == line.end ||
	    (before->column == after->column &&
	     hash_text(0, before->typed, NULL) == hash_text(0, after->typed, NULL)))
		return false;
	last = previous_character(line.end, line.start);
	if (!count_masks(after) && strncasecmp(last, key, character_size(key)))
		return false;
	/* The key may have scrolled a full field. */
	return is_same_line(before->typed, (struct span){ line.start, last }) ||
	       (after->framed && before->input && before->input->row == after->input->row);
}

enum prompt_kind reclassify(const struct prompt *prompt, const struct view *before,
			    const struct view *after, const char *answer, bool settled)
{
	if (shows_key(before, after, answer))
		return FIELD;
	if (!settled || hash_words(before) != hash_words(after))
		return KEY;
	/* A yes or a no is never a secret, whatever the question speaks of. */
	if (prompt->may_hide && !is_yes_or_no(answer))
		return HIDDEN;
	return after->mark_count ? MENU : KEY;
}
