// SPDX-License-Identifier: GPL-2.0-only
/*
 * The steps for each question: wait until the command wants input, read the screen, classify the
 * prompt, choose an answer and type it. All of the dialogue's timers are in this file.
 */
#include <ctype.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "dialogue.h"
#include "items.h"
#include "term/keys.h"

#define NEVER		INFINITY

/*
 * A prompt must stay unchanged for this many seconds before it is answered. The less certain it is
 * that the command is waiting (the row), the more the screen must look like a question (the
 * column). The times are not round numbers, so that they do not coincide with a script's sleeps.
 */
static const double settle_seconds[READING + 1][CERTAIN + 1] = {
	/*		  NO_SIGN, OPEN_LINE, FAINT, LIKELY, PLAIN, CERTAIN */
	/* In raw mode, it may look for a key now and then, and sleep between. */
	[NOT_WAITING]	= { NEVER, NEVER, NEVER, NEVER, 2.3, 0.13 },
	[WAIT_UNKNOWN]	= { NEVER, NEVER, NEVER, 2.3, 1.17, 0.13 },
	[POLLING_WITH_TIMEOUT]	= { NEVER, 5.3, 5.3, 1.17, 0.13, 0.011 },
	[TIMED_READ]	= { NEVER, NEVER, 1.17, 0.13, 0.06, 0.011 },
	[POLLING_FOREVER]	= { NEVER, 1.17, 1.17, 0.13, 0.06, 0.011 },
	[READING_UNCERTAIN]	= { 2.3, 1.17, 1.17, 0.13, 0.06, 0.06 },
	[READING]	= { 0, 0, 0, 0, 0, 0 },
};

/* A runnable thread may be about to print the question. Allow it this much CPU or elapsed time. */
#define BUSY_CPU	0.1
#define BUSY_SECONDS	3.1
/* While no question shows, an answer might bypass a rule. Wait for this long, and then stop. */
#define BUSY_NO_QUESTION	30
/* An event loop may draw on a timer. */
#define REDRAW		0.31
/* A command that took a key in silence may be acting on it. */
#define RESPONSE	1.17
#define BUSY_RESPONSE	5.3
/* Keys that lie unread for this long would go to a later question. */
#define UNREAD		3.1
#define UNREAD_UNKNOWN	0.53
/* After this long without a question, tell the user that the command may be waiting for keys. */
#define STALL		10

static struct action (*const prompt_handlers[])(struct input *input) = {
	[LINE] = give_line, [KEY] = give_key, [FIELD] = give_field, [HIDDEN] = give_hidden,
	[MENU] = give_choice, [PAGER] = turn_page,
};

static void search_row(const struct row *row, void *owner)
{
	struct dialogue *dialogue = owner;
	char text[ROW_BYTES + 2];
	char *end = read_lost_row(text, dialogue->screen, row, &dialogue->last);

	search_output(&dialogue->answers->rules, (struct span){ text, end });
}

static bool interrupts(const struct rule *rule)
{
	char key[KEY_MAX];

	return rule && rule->keys && read_key(rule->answer, false, key) && !strcmp(key, "\003");
}

void open_dialogue(struct dialogue *dialogue, struct screen *screen, struct answers *answers)
{
	memset(dialogue, 0, sizeof(*dialogue));
	dialogue->screen = screen;
	dialogue->answers = answers;
	open_view(&dialogue->question, screen);
	open_view(&dialogue->before, screen);
	open_view(&dialogue->now, screen);
	forget_output(&answers->rules);
	screen->on_loss = answers->rules.count ? search_row : NULL;
	screen->owner = dialogue;
	for (struct rule *rule = answers->rules.items; rule < answers->rules.end; rule++)
		if (interrupts(rule))
			dialogue->may_interrupt = true;
}

/* Records when @text last changed. Its letters are tracked apart, since a spinner keeps those. */
static void watch(struct dialogue *dialogue, const struct view *view, struct span text, double now)
{
	uint64_t words = hash_text(hash_marks(view), text, is_letter);
	uint64_t line = hash_text(words, text, NULL);

	if (words != dialogue->words)
		dialogue->words_since = now;
	if (line != dialogue->line)
		dialogue->line_since = now;
	dialogue->words = words;
	dialogue->line = line;
}

/* Whether the prompt has been drawn again with a lower number. All its digits make one number. */
static bool watch_countdown(struct countdown *last, struct span text)
{
	struct countdown now = {};
	const char *last_digit = NULL;

	for (const char *at = text.start; at < text.end; at++) {
		if (isdigit((unsigned char)*at)) {
			now.number = 10 * now.number + (*at - '0');
			last_digit = at;
		}
	}
	if (!last_digit)
		return false;
	now.words = hash_text(0, (struct span){ text.start, last_digit }, is_letter);
	if (now.words == last->words && now.number == last->number)
		now.falling = last->falling;
	else if (now.words == last->words)
		now.falling = now.number < last->number;
	*last = now;
	return now.falling;
}

/* Whether a rule matches, or one that is still unused has its text above and so stops the run. */
static bool concerns_a_rule(const struct rules *rules)
{
	for (struct rule *rule = rules->items; rule < rules->end; rule++)
		if (rule->match.matches || (rule->match.place && !rule->answered))
			return true;
	return false;
}

/* Measures how long the command has had to show the effect of the last key. */
static enum quiet_time find_quiet_time(const struct dialogue *dialogue, const struct tty_state *tty)
{
	double still = tty->now - MAX(dialogue->waiting_since, dialogue->words_since);
	double response = BUSY_RESPONSE;

	if (tty->activity.wait > POLLING_WITH_TIMEOUT || dialogue->input.prompt.kind == MENU)
		response = RESPONSE;
	if (still >= response)
		return still >= 2 * response ? LONG_SILENCE : NO_RESPONSE;
	if (still >= REDRAW)
		return NO_REDRAW;
	if (tty->activity.wait > WAIT_UNKNOWN || (dialogue->now.changed && still >= REDRAW / 4))
		return SETTLED;
	return TOO_SOON;
}

/* Whether the prompt has been stable for long enough. @rule is the nearest place of any rule. */
static bool is_asking(const struct dialogue *dialogue, const struct prompt *prompt,
		      const struct tty_state *tty, enum place rule)
{
	enum confidence confidence = prompt->confidence;
	enum wait_state wait = tty->activity.wait;
	unsigned int gain = wait != TIMED_READ && confidence == OPEN_LINE ? 2 : 1;
	double since;

	/* A rule's text in the prompt is further evidence of a question, worth @gain levels. */
	if (rule == IN_PROMPT && confidence != NO_SIGN)
		confidence = MAX(confidence, MIN(confidence + gain, PLAIN));
	else if (tty->indirect && confidence < PLAIN)
		return false;
	else if (rule && dialogue->question.changed)
		confidence = MAX(confidence, OPEN_LINE);
	since = confidence >= PLAIN && wait ? dialogue->words_since : dialogue->line_since;
	return tty->now - MAX(since, dialogue->waiting_since) >= settle_seconds[wait][confidence];
}

/* Returns how many bytes of @keys the terminal itself will echo, not counting a final Enter. */
static size_t count_echoed(const struct input *input, const char *keys)
{
	if (!input->tty->echoes || input->answer.keys)
		return 0;
	if (input->prompt.kind == LINE || *keys == '\r')
		return strlen(keys) - 1;
	return strlen(keys);
}

/* Asks the handler for this kind of prompt what to send next, and records the state before it. */
static struct action next_keys(struct dialogue *dialogue, const struct view *view)
{
	struct input *input = &dialogue->input;
	enum prompt_kind kind = input->prompt.kind;
	struct action action;

	input->now = view;
	if (input->answer.keys)
		action = give_keys(input);
	else if (!*input->answer.text && kind != LINE && kind != PAGER)
		action = press(input, "Enter", true);
	else
		action = prompt_handlers[kind](input);
	if (!action.keys)
		return action;
	input->presses++;
	if (input->presses > MAX_PRESSES)
		return STOP("the answer was still incomplete after 10,000 key presses");

	if (kind != PAGER)
		forget_output(&dialogue->answers->rules);
	note_key(dialogue->screen, view, &dialogue->last);
	dialogue->last.echoed = count_echoed(input, action.keys);
	dialogue->last.answer = input->answer.keys ? "" : input->answer.text;
	if (!action.finished)
		read_view(&dialogue->before, &dialogue->last, input->tty->raw, true);
	return action;
}

/* A field that was mistaken for a one-key prompt would get the same first key for ever. */
static bool is_same_field(const struct dialogue *dialogue)
{
	const struct view *view = &dialogue->question;
	const struct last_key *last = &dialogue->last;
	const struct row *row = view->input ? view->input->row : NULL;

	if (!dialogue->took_one_key || !view->raw || row != last->input_row ||
	    view->hidden_cursor != dialogue->before.hidden_cursor)
		return false;
	if (!row)
		return !view->mark_count;
	return row->dirty_from < last->column || !last->column;
}

/*
 * Replaces an answer that names a numbered item, or a choice such as [e]dit, with its key.
 * Returns false if the answer names several items.
 */
static bool use_item_key(struct input *input)
{
	const struct choice *choice = find_choice(&input->prompt.choices, input->answer.text);
	struct span key;
	int items = find_item(input->question, input->prompt.list, input->answer.text, &key);

	if (choice && choice->label && !equals(choice->key, input->answer.text)) {
		key = choice->key;
		items = 1;
	}
	if (items == 1) {
		memcpy(input->item_key, key.start, MIN(key.end - key.start, ITEM_KEY_MAX));
		input->answer.text = input->item_key;
	}
	return items <= 1;
}

/* The command is busy and has shown no question, so the question may still be on its way. */
static struct action await_question(const struct dialogue *dialogue, const struct tty_state *tty)
{
	if (tty->activity.wait != READING || tty->now < dialogue->waiting_since + BUSY_NO_QUESTION)
		return WAIT;
	return STOP("the command is reading input, but is still busy and has shown no question");
}

/* Looks for a new question. If there is one, this chooses its answer and returns the first keys. */
static struct action begin_answer(struct dialogue *dialogue, const struct tty_state *tty)
{
	struct view *view = &dialogue->question;
	struct input *input = &dialogue->input;
	const struct activity *activity = &tty->activity;
	struct answer answer = { .text = "" };
	struct action action;
	struct prompt prompt;
	enum place rule;
	bool countdown, paging;

	read_view(view, &dialogue->last, tty->raw, false);
	prompt = classify(view, tty);
	input->prompt = prompt;
	watch(dialogue, view, prompt.text, tty->now);
	rule = match_rules(&dialogue->answers->rules, view, &prompt);
	/* A countdown never stands still, and takes its default if we wait. */
	countdown = watch_countdown(&dialogue->countdown, prompt.text) &&
		    concerns_a_rule(&dialogue->answers->rules);
	if (activity->wait != READING && !countdown && !is_asking(dialogue, &prompt, tty, rule))
		return WAIT;

	/* Text that a pager shows is no question, but its own line may have a rule. */
	paging = prompt.kind == PAGER && (rule != IN_PROMPT || !has_letters(view->typed));
	if (paging)
		search_output(&dialogue->answers->rules, span_of(view->text));
	else
		answer = choose_answer(dialogue->answers, view, &prompt, activity->reader);
	if (!activity->wait && !tty->raw && !(countdown && interrupts(answer.rule)))
		return WAIT;
	if (activity->running && (dialogue->answers->rules.count || !answer.text) &&
	    rule != IN_PROMPT && prompt.confidence <= OPEN_LINE)
		return await_question(dialogue, tty);
	if (is_same_field(dialogue))
		return STOP("this field did not show the first character of the answer");
	/* A healthy command must not be killed for a line that only looks like a prompt. */
	if (!answer.text && activity->wait <= POLLING_WITH_TIMEOUT && prompt.confidence < PLAIN)
		return WAIT;
	*input = (struct input){ .answer = answer, .prompt = prompt, .question = view,
				 .before = &dialogue->before, .tty = tty };
	if (!answer.text)
		return STOP(answer.why);
	if (!paging)
		use_answer(dialogue->answers, view, &prompt, activity->reader, answer);
	if (!paging && prompt.kind == PAGER)
		input->prompt.kind = KEY;
	if (!answer.keys && !use_item_key(input))
		return STOP("the answer matches more than one of these choices");
	dialogue->countdown = (struct countdown){};
	dialogue->unseen = !activity->wait;
	dialogue->answering = true;
	dialogue->last.subject = hash_subject(prompt.title, YES_OR_NO);
	action = next_keys(dialogue, view);
	action.began = !paging;
	return action;
}

/* A prompt that has had only its first key is not cut short, since it may have wanted no more. */
bool is_cut_short(const struct dialogue *dialogue)
{
	const struct input *input = &dialogue->input;
	enum prompt_kind kind = input->prompt.kind;

	return dialogue->answering && !input->answer.keys &&
	       (kind == MENU || (kind == FIELD && input->answer.text[input->typed]));
}

/* Checks what the last keys did, and returns the next part of the answer. */
static struct action continue_answer(struct dialogue *dialogue, const struct tty_state *tty)
{
	struct input *input = &dialogue->input;
	const struct prompt *prompt = &input->prompt;
	struct view *view = &dialogue->now;
	enum prompt_kind kind = KEY;

	read_view(view, &dialogue->last, tty->raw, true);
	watch(dialogue, view, view->typed, tty->now);
	input->tty = tty;
	input->quiet = find_quiet_time(dialogue, tty);
	if (input->quiet == TOO_SOON)
		return WAIT;
	if (!tty->raw && !input->answer.keys) {
		if (is_cut_short(dialogue))
			return STOP("the command continued before the whole answer was typed");
		return FINISH;
	}
	if (prompt->kind == KEY && !input->answer.keys)
		kind = reclassify(prompt, input->before, view, input->answer.text,
				  input->quiet >= NO_REDRAW);
	/* A prompt may show the one key that it wanted, and be about to go on. */
	if (kind == FIELD && tty->activity.wait != READING && input->quiet < NO_REDRAW &&
	    (prompt->confidence < CERTAIN || prompt->offers_keys))
		return WAIT;
	if (kind != KEY) {
		input->prompt.kind = kind;
		input->presses = 0;
		if (kind == HIDDEN)
			input->answer.secret = true;
	}
	/* Only now may hidden or masked typing reveal that this is a password prompt. */
	if (kind != KEY && is_fallback(input->answer) && !prompt->password &&
	    (kind == HIDDEN || (count_masks(view) && *input->answer.text != '*')))
		return STOP("a repeated line is never typed at a password prompt");
	return next_keys(dialogue, view);
}

/* Keys that the command leaves unread would become the answer to a later question. */
static struct action judge_unread(const struct dialogue *dialogue, const struct tty_state *tty)
{
	double limit = tty->activity.wait == WAIT_UNKNOWN ? UNREAD_UNKNOWN : UNREAD;

	if (tty->unread < dialogue->typed_size || !dialogue->typed_size ||
	    tty->activity.running || tty->now < dialogue->typed_at + limit)
		return WAIT;
	return STOP("this looked like a question, but its answer was not read");
}

static struct action decide(struct dialogue *dialogue, const struct tty_state *tty)
{
	const struct activity *activity = &tty->activity;
	bool may_wait = activity->wait || (tty->raw && (!dialogue->answering || dialogue->unseen));
	bool waiting = activity->wait != NOT_WAITING;
	struct action action;

	if (dialogue->may_interrupt && !dialogue->answering)
		may_wait = true;
	if (tty->unread || !may_wait || !dialogue->waiting_since || dialogue->waited != waiting) {
		dialogue->waiting_since = tty->now;
		dialogue->waited = waiting;
		dialogue->cpu_then = activity->cpu;
	}
	if (tty->unread)
		return judge_unread(dialogue, tty);
	dialogue->typed_size = 0;
	/* The process that asked has left raw mode, so it has read its answer or given up. */
	if (dialogue->answering && dialogue->unseen && !tty->raw && !is_cut_short(dialogue))
		return FINISH;
	if (!may_wait || (activity->running && activity->cpu < dialogue->cpu_then + BUSY_CPU &&
			  tty->now < dialogue->waiting_since + BUSY_SECONDS))
		return WAIT;

	if (dialogue->answering)
		action = continue_answer(dialogue, tty);
	else
		action = begin_answer(dialogue, tty);
	action.stalled = !dialogue->stalled && !action.keys && activity->wait &&
			 !activity->running &&
			 tty->now > MAX(dialogue->waiting_since, dialogue->line_since) + STALL;
	return action;
}

struct action step(struct dialogue *dialogue, const struct tty_state *tty)
{
	struct action action = decide(dialogue, tty);
	const struct input *input = &dialogue->input;

	if (action.keys) {
		dialogue->typed_at = tty->now;
		dialogue->typed_size = strlen(action.keys);
		/* The wait starts again when the keys are seen to have been read. */
		dialogue->waiting_since = 0;
	}
	if (action.finished) {
		dialogue->answering = false;
		dialogue->took_one_key = !action.keys && input->prompt.kind == KEY &&
					 input->answer.text[input->typed] &&
					 !is_yes_or_no(input->answer.text);
		if (input->answer.rule && input->answer.secret && !is_yes_or_no(input->answer.text))
			input->answer.rule->secret = true;
	}
	if (action.stalled)
		dialogue->stalled = true;
	return action;
}
