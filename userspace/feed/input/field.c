// SPDX-License-Identifier: GPL-2.0-only
/* A field of text, which has shown the first key. Enter comes only once it shows the answer. */
#include <string.h>
#include <strings.h>

#include "input.h"

/* A narrow field scrolls, as readline does behind a '<', but this much of the answer must show. */
#define TAIL		4
#define PROMPT_SIGNS	":?>›»❯‣"

static size_t count_characters(struct span span, bool (*counts)(const char *text))
{
	size_t count = 0;

	for (const char *at = span.start; at < span.end; at += character_size(at))
		if (!counts || counts(at))
			count++;
	return count;
}

/* A counter of the answer's length, as in "(10) ", is no part of the field. */
static size_t count_content(struct span line)
{
	line.start += strspn(line.start, " ");
	if (*line.start == '(')
		line.start += strspn(line.start, "(0123456789");
	return count_characters(line, is_alphanumeric);
}

/* Hashes the word or path that starts right at the caret. Returns 0 if there is only padding. */
static uint64_t hash_after_caret(const struct view *view)
{
	const char *end = view->typed.end;

	while (is_alphanumeric(end) || (*end && strchr("/.-~", *end)))
		end += character_size(end);
	return hash_text(0, (struct span){ view->typed.end, end }, NULL);
}

static bool has_changed(const struct input *input)
{
	return hash_text(input->now->column, input->now->typed, NULL) !=
	       hash_text(input->before->column, input->before->typed, NULL);
}

/*
 * Whether the field is certainly empty, as "Name: (hint) " is. Some line editors ignore Backspace,
 * so it is pressed only if there may be a default to erase.
 */
static bool is_empty_field(struct span line)
{
	for (const char *at = line.start; at < line.end; at += character_size(at))
		if (is_one_of(at, PROMPT_SIGNS) && at[character_size(at)] == ' ' &&
		    has_letters((struct span){ line.start, at }))
			return line.end[-1] == ' ' &&
			       !hash_subject((struct span){ at, line.end }, "");
	return !has_alphanumerics(line) && !ends_with_one_of(line, "/.-~*•▪●·");
}

/* Whether what was typed stands before the caret. A wrap may add spaces. */
static bool shows_typing(const struct input *input)
{
	const char *text = input->answer.text, *typed = text + input->typed;
	const struct view *now = input->now;
	const char *shown = now->typed.end;

	for (int seen = 0; typed > text; typed--) {
		if (typed[-1] == ' ')
			continue;
		while (shown > now->text && shown[-1] == ' ')
			shown--;
		if (shown == now->text || strncasecmp(shown - 1, typed - 1, 1))
			return seen >= TAIL &&
			       !has_letters((struct span){ now->typed.start, shown }) &&
			       (now->framed || now->drawn_caret || *now->typed.start == '<');
		shown--;
		seen++;
	}
	return now->input;
}

/* A program that leaves the echo to the terminal may want only so many keys, as "read -n" does. */
static struct action type_more(struct input *input)
{
	const char *rest = input->answer.text + input->typed;

	if (!*rest)
		return press(input, "Enter", true);
	return type(input, input->tty->echoes ? character_size(rest) : ANSWER_MAX);
}

static struct action start_typing(struct input *input)
{
	input->clearing = false;
	input->room = count_content(input->before->typed);
	return type_more(input);
}

static struct action start_editing(struct input *input)
{
	const struct view *before = input->before;

	if (count_masks(input->now) && !shows_typing(input))
		input->answer.secret = true;
	if (hash_after_caret(before) &&
	    hash_after_caret(before) == hash_after_caret(input->now))
		return STOP("this field has text after its cursor");
	if (input->tty->echoes || is_empty_field(before->typed) ||
	    (input->answer.secret && count_masks(input->now) == 1))
		return start_typing(input);
	input->typed = 0;
	input->clearing = true;
	return press(input, "Backspace", false);
}

/* Presses Backspace until the field stops changing, and then starts to type the answer. */
static struct action clear(struct input *input)
{
	if (has_changed(input) && !contains(input->now->typed, "^?"))
		return press(input, "Backspace", false);
	if (input->quiet < NO_REDRAW)
		return WAIT;
	/* The first Backspace has at least our own key to remove. */
	if (input->presses == 1)
		return STOP("this field may contain a default, and it ignores Backspace");
	return start_typing(input);
}

/* Continues only once the field shows what has been typed so far, and nothing else. */
static struct action check_typing(struct input *input)
{
	const struct view *now = input->now, *before = input->before;
	struct span typed = { input->answer.text, input->answer.text + input->typed };
	bool settled = input->quiet >= NO_REDRAW, whole = !*typed.end;
	size_t masks = input->answer.secret ? count_masks(now) : 0;
	bool shown = shows_typing(input) || masks >= count_characters(typed, NULL) ||
		     (masks && settled);
	bool same_row = now->input && before->input && now->input->row == before->input->row;
	bool holds_more = whole && count_content(now->typed) >
				   input->room + count_characters(typed, is_alphanumeric);

	if (shown && !holds_more && (has_changed(input) || settled))
		return type_more(input);
	if (shown && same_row && settled)
		return STOP("this field contains other text besides the answer");
	/* It took the answer with no Enter, and went on. */
	if (whole && settled && now->input && (!same_row || holds_more))
		return FINISH;
	if (input->quiet < NO_RESPONSE)
		return WAIT;
	return STOP("this field did not accept the whole answer");
}

struct action give_field(struct input *input)
{
	if (!input->presses)
		return start_editing(input);
	return input->clearing ? clear(input) : check_typing(input);
}
