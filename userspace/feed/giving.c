// SPDX-License-Identifier: GPL-2.0-only
/*
 * Giving one answer. In raw mode each key is checked against the screen, and Enter
 * comes only once the screen shows the answer, or can never show it.
 */
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "dialogue.h"

#define MASKS		"*•▪●·"
/* How much of what was typed must be seen. A narrow field scrolls. */
#define TAIL		4
#define PROMPT_SIGNS	":?>›»❯‣"
#define WAIT		((struct action){})

struct action stop_because(const char *why)
{
	return (struct action){ .stop = why };
}

static void copy_text(char to[LABEL_MAX], struct span span)
{
	snprintf(to, LABEL_MAX, "%.*s", (int)(span.end - span.start), span.start);
}

static size_t count_alphanumeric(struct span span)
{
	size_t count = 0;

	for (const char *at = span.start; at < span.end; at += character_size(at))
		count += is_alphanumeric(at);
	return count;
}

static struct span before_caret(const struct question *question)
{
	return (struct span){ question->input ? question->input->line.start : question->caret,
			      question->caret };
}

/* The text that touches the caret, and is neither padding nor the caret itself. */
static struct span after_caret(const struct question *question)
{
	const char *end = question->caret;

	while (is_alphanumeric(end) || (*end && strchr("/.-~", *end)))
		end += character_size(end);
	return (struct span){ question->caret, end };
}

static uint64_t digest_field(const struct question *question)
{
	return digest(question->input ? question->column : 0, before_caret(question), NULL);
}

static struct action type(struct giving *giving, struct question *question, int stage, bool echoed)
{
	if (++giving->presses > MAX_PRESSES)
		return stop_because("10,000 keys did not give this question its answer");
	remember_question(question, giving->answer.keys ? "" : giving->answer.text, echoed);
	giving->stage = stage;
	if (stage != DONE) {
		read_question(question, question->raw, true);
		giving->words = digest_words(question);
		giving->marks = digest_marks(question);
		giving->field = digest_field(question);
		copy_text(giving->before, before_caret(question));
		copy_text(giving->after, after_caret(question));
	}
	return (struct action){ .keys = giving->keys, .finished = stage == DONE };
}

static struct action press(struct giving *giving, struct question *question, const char *name,
			   int stage)
{
	read_key(name, question->screen->application_keys, giving->keys);
	return type(giving, question, stage, false);
}

static struct action press_named(struct giving *giving, struct question *question)
{
	const char *text = giving->answer.text;
	const char *rest = read_key(text + giving->typed, question->screen->application_keys,
				    giving->keys);

	giving->typed = rest - text;
	return type(giving, question, *rest ? PRESSING : DONE, false);
}

static struct action type_next(struct giving *giving, struct question *question, int stage)
{
	const char *next = giving->answer.text + giving->typed;

	if (!*next)
		return press(giving, question, "Enter", DONE);
	giving->typed += snprintf(giving->keys, sizeof(giving->keys), "%.*s",
				  (int)character_size(next), next);
	return type(giving, question, stage, false);
}

static struct action finish(struct giving *giving)
{
	giving->stage = DONE;
	return (struct action){ .finished = true };
}

static struct action seek(struct giving *giving, struct question *question)
{
	const char *why, *name = search_on(&giving->search, question, giving->answer.text, &why);

	if (!name)
		return stop_because(why);
	return press(giving, question, name, strcmp(name, "Enter") ? SEEKING : DONE);
}

static struct action begin_seeking(struct giving *giving, struct question *question)
{
	giving->secret = false;
	begin_search(&giving->search, question, giving->answer.text);
	return seek(giving, question);
}

struct action begin_giving(struct giving *giving, struct question *question, struct answer answer,
			   const struct sight *sight)
{
	giving->answer = answer;
	giving->typed = 0;
	giving->presses = 0;
	giving->secret = !answer.keys && (sight->raw ? asks_for_secret(question) : !sight->echoes);
	if (answer.keys)
		return press_named(giving, question);
	if (!sight->raw) {
		snprintf(giving->keys, sizeof(giving->keys), "%s\n", answer.text);
		return type(giving, question, DONE, sight->echoes);
	}
	if (*answer.text && shows_choices(question, answer.text))
		return begin_seeking(giving, question);
	return type_next(giving, question, PROBING);
}

static bool shows_mask(const struct question *question)
{
	struct span before = before_caret(question);

	return before.start < before.end &&
	       is_one_of(previous_character(before.end, before.start), MASKS);
}

/* Whether the last of what was typed stands before the caret. A wrap may add spaces. */
static bool shows_tail(const struct giving *giving, const struct question *question)
{
	const char *text = giving->answer.text, *typed = text + giving->typed;
	const char *shown = question->caret;

	for (int compared = 0; typed > text && compared < TAIL; typed--) {
		if (typed[-1] == ' ')
			continue;
		while (shown > question->text && shown[-1] == ' ')
			shown--;
		if (shown == question->text || strncasecmp(--shown, typed - 1, 1))
			return false;
		compared++;
	}
	return question->input;
}

/* Whether the line is the same but for the key. A hint such as "(my-app)" may have gone. */
static bool is_same_line(const struct giving *giving, const struct question *question)
{
	struct span line = trim(before_caret(question));
	const char *was = giving->before;

	if (line.start < line.end && *giving->keys != ' ')
		line.end = previous_character(line.end, line.start);
	/* The key may have wrapped, or scrolled a full field. */
	if (question->input && question->input->row == question->last.input_row &&
	    is_full_screen(question->screen))
		return true;
	for (const char *at = line.start; at < line.end && *was; at++) {
		while (*was && !is_letter(was))
			was++;
		if (is_letter(at) && *was && *at != *was++)
			return false;
	}
	return !has_letters((struct span){ line.start + MIN(strlen(giving->before) + 1,
							    (size_t)(line.end - line.start)),
					   line.end }) || strlen(giving->before) == LABEL_MAX - 1;
}

/* "Name: " cannot hold a default. Some editors have no Backspace, so it is used only if needed. */
static bool is_bare_prompt(const char *line)
{
	const char *end = strchr(line, '\0');

	for (const char *at = line; *at; at += character_size(at))
		if (is_one_of(at, PROMPT_SIGNS) && at[character_size(at)] == ' ' &&
		    has_letters((struct span){ line, at }))
			return end[-1] == ' ' && !digest(0, span_of(at), is_alphanumeric);
	return !*line;
}

static struct action begin_typing(struct giving *giving, struct question *question)
{
	memcpy(giving->empty, giving->before, sizeof(giving->empty));
	return type_next(giving, question, TYPING);
}

/* Whether the line has more in it than it had while it was empty, and the answer. */
static bool holds_more(const struct giving *giving, const struct question *question)
{
	size_t room = count_alphanumeric(span_of(giving->empty)) +
		      count_alphanumeric(span_of(giving->answer.text));

	return strlen(giving->empty) < LABEL_MAX - 1 &&
	       count_alphanumeric(before_caret(question)) > room;
}

static struct action begin_editing(struct giving *giving, struct question *question,
				   const struct sight *sight)
{
	bool masked = shows_mask(question) && !shows_tail(giving, question);
	const char *before = giving->before;

	giving->secret |= masked;
	if (*giving->after && equals(after_caret(question), giving->after))
		return stop_because("this field has text after its cursor");
	/* With the terminal's own echo, there is no editing. */
	if (sight->echoes || is_bare_prompt(before) ||
	    (masked && !is_one_of(previous_character(strchr(before, '\0'), before), MASKS)))
		return begin_typing(giving, question);
	giving->typed = 0;
	return press(giving, question, "Backspace", CLEARING);
}

/* The first key changed no word on the screen. */
static struct action judge_silence(struct giving *giving, struct question *question,
				   const struct sight *sight, enum patience patience)
{
	const char *text = giving->answer.text, *rest = text + giving->typed;
	bool redrawn = question->input && question->input->row->written;

	/* A yes or a no is never a secret, whatever the question speaks of. */
	giving->secret = !is_yes_or_no(text) && may_hide_typing(question);
	if (question->mark_count && !giving->secret)
		return begin_seeking(giving, question);
	if ((giving->secret && !*rest) || (!strcmp(text, "y") && asks_for_enter(question->prompt)))
		return press(giving, question, "Enter", DONE);
	if (giving->secret) {
		giving->typed += snprintf(giving->keys, sizeof(giving->keys), "%s", rest);
		return type(giving, question, BLIND, false);
	}
	/* It is a key that the question offers, so it asks again, or is at work. */
	if (spell_out(text) != text && offers_yes_or_no(question->prompt) &&
	    (redrawn || sight->activity.wait <= LISTENING))
		return finish(giving);
	if (patience < NO_RESPONSE)
		return WAIT;
	return stop_because("the answer had no effect, and Enter would take a default");
}

static struct action judge_first_key(struct giving *giving, struct question *question,
				     const struct sight *sight, enum patience patience)
{
	if (digest_field(question) != giving->field && is_same_line(giving, question) &&
	    (shows_tail(giving, question) || shows_mask(question))) {
		/* One key may have been all that it wanted, and it may be about to say so. */
		if (patience < (sight->activity.wait == READING ? SETTLED : NO_REDRAW))
			return WAIT;
		return begin_editing(giving, question, sight);
	}
	if (digest_words(question) != giving->words)
		return finish(giving);
	if (patience < NO_REDRAW)
		return WAIT;
	return judge_silence(giving, question, sight, patience);
}

static struct action judge_backspace(struct giving *giving, struct question *question,
				     enum patience patience)
{
	bool removed = digest_field(question) != giving->field &&
		       !strstr(before_caret(question).start, "^?");

	if (removed)
		return press(giving, question, "Backspace", CLEARING);
	if (patience < NO_REDRAW)
		return WAIT;
	/* The first Backspace has at least our own key to remove. */
	if (giving->presses == 2)
		return stop_because("this field may hold a default, and has no Backspace");
	return begin_typing(giving, question);
}

static struct action judge_typing(struct giving *giving, struct question *question,
				  enum patience patience)
{
	bool shown = shows_tail(giving, question) || (giving->secret && shows_mask(question));
	bool whole = !giving->answer.text[giving->typed];

	if (shown && whole && holds_more(giving, question) && patience >= NO_REDRAW &&
	    question->input->row == question->last.input_row)
		return stop_because("this field holds more than the answer");
	if (shown && !(whole && holds_more(giving, question)) &&
	    (digest_field(question) != giving->field || patience >= NO_REDRAW))
		return type_next(giving, question, TYPING);
	/* As "read -n 6" does, it took the answer with no Enter. */
	if (whole && patience >= NO_REDRAW && question->input &&
	    (question->input->row != question->last.input_row ||
	     before_caret(question).end - before_caret(question).start >
	     (int)strlen(giving->before) + (int)strlen(giving->keys)))
		return finish(giving);
	if (patience < NO_RESPONSE)
		return WAIT;
	return stop_because("this field did not take the whole answer");
}

/* After the first key alone, that may have been all that it wanted. */
bool is_cut_short(const struct giving *giving)
{
	return giving->stage == SEEKING || giving->stage == CLEARING ||
	       (giving->stage == TYPING && giving->answer.text[giving->typed]);
}

struct action go_on_giving(struct giving *giving, struct question *question,
			   const struct sight *sight, enum patience patience)
{
	if (patience == TOO_SOON)
		return WAIT;
	if (giving->stage == PRESSING)
		return press_named(giving, question);
	if (!sight->raw && is_cut_short(giving))
		return stop_because("it went on before it had the whole answer");
	if (!sight->raw)
		return finish(giving);

	switch (giving->stage) {
	case SEEKING:
		if (patience < (digest_marks(question) != giving->marks && question->mark_count ?
				SETTLED : NO_REDRAW))
			return WAIT;
		return seek(giving, question);
	case PROBING:
		return judge_first_key(giving, question, sight, patience);
	case CLEARING:
		return judge_backspace(giving, question, patience);
	case TYPING:
		return judge_typing(giving, question, patience);
	default:
		if (patience < NO_REDRAW)
			return WAIT;
		return digest_words(question) != giving->words ? finish(giving) :
		       press(giving, question, "Enter", DONE);
	}
}
