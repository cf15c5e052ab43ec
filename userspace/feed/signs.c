// SPDX-License-Identifier: GPL-2.0-only
/* What kind of question the screen shows, if any. */
#include <string.h>
#include <sys/param.h>

#include "lib/cli.h"
#include "question.h"

#define SPINNERS	"|/-\\"

static bool contains(struct span span, const char *text)
{
	return span.start < span.end &&
	       memmem(span.start, span.end - span.start, text, strlen(text));
}

static bool ends_with_one_of(struct span span, const char *set)
{
	span = trim(span);
	return span.start < span.end && is_one_of(previous_character(span.end, span.start), set);
}

bool offers_yes_or_no(struct span span)
{
	return find_word(span, "y/n", false) || find_word(span, "yes/no", false) ||
	       find_word(span, "y or n", true);
}

bool asks_for_enter(struct span span)
{
	return (find_word(span, "press", true) || find_word(span, "hit", true)) &&
	       (find_word(span, "enter", true) || find_word(span, "return", true)) &&
	       !find_word(span, "help", true);
}

static bool gives_an_order(struct span line)
{
	line = trim(line);
	return asks_for_enter(line) || find_word(line, "any key", true) ||
	       find_word(line, "enter", true) == line.start ||
	       find_word(line, "please enter", true);
}

/* The line from its start, or from the end of the last answer, to where typing would show. */
static struct span open_line(const struct question *question)
{
	struct span line = { question->caret, question->caret };

	if (question->input && question->column)
		line.start = question->input->line.start;
	if (line.start >= question->old.start && line.start < question->old.end)
		line.start = MIN(question->old.end, line.end);
	return trim(line);
}

static enum sign judge_open_line(struct span line)
{
	if (ends_with_one_of(line, "?？") || contains(line, "? ") || offers_yes_or_no(line))
		return PLAIN;
	if (ends_with_one_of(line, ".…%"))
		return gives_an_order(line) ? FAINT : NO_SIGN;
	if (ends_with_one_of(line, SPINNERS))
		line.end--;
	return ends_with_one_of(line, ":：>›»❯])") ? LIKELY : FAINT;
}

/* The command has finished its line, so only the last few can be asking. */
static enum sign judge_finished_lines(const struct question *question)
{
	int lines = 0;

	for (const struct part *part = question->end; part-- > question->parts && lines < 2;) {
		struct span line = part->line;

		if (!has_letters(line))
			continue;
		if (!has_new_words(part) ||
		    (line.start >= question->old.start && line.start < question->old.end))
			break;
		if (ends_with_one_of(line, "?？") ||
		    (ends_with_one_of(line, ":])") &&
		     (contains(line, "? ") || offers_yes_or_no(line))))
			return PLAIN;
		if (!lines++ && (ends_with_one_of(line, ":：>") || gives_an_order(line)))
			return FAINT;
	}
	return NO_SIGN;
}

bool is_on_prompt(const struct question *question, const char *cue_end)
{
	return cue_end > question->prompt.start && cue_end <= question->prompt.end;
}

/* A widget's field may stand under its question. Otherwise the line of the cursor is the prompt. */
bool has_own_prompt(const struct question *question)
{
	return !question->input || question->drawn_caret || is_full_screen(question->screen) ||
	       question->input->line.end == question->prompt.end;
}

/* Not in an earlier clause, as in "Password accepted. Host:". */
bool is_asked_for(const struct question *question, const char *cue_end)
{
	if (!is_on_prompt(question, cue_end) || !has_own_prompt(question))
		return false;
	for (const char *at = cue_end; at + 2 < question->prompt.end && !strchr("([", *at); at++)
		if (strchr(".!,;", *at) && at[1] == ' ' && is_letter(at + 2))
			return false;
	return true;
}

enum sign judge_sign(const struct question *question, const char *cue_end)
{
	struct span line = open_line(question);
	enum sign sign = judge_finished_lines(question);
	bool open = line.start < line.end;
	bool drawn = false;

	if (open)
		sign = MAX(sign, judge_open_line(line));
	if (question->drawn_caret || shows_choices(question, ""))
		sign = PLAIN;
	else if (cue_end && sign && is_on_prompt(question, cue_end))
		sign = MIN(sign + 1, PLAIN);
	else if (cue_end)
		sign = MAX(sign, FAINT);

	for (const struct part *part = question->parts; part < question->end; part++)
		drawn |= part->row->written && has_letters(part->text);
	if (drawn && !open && (question->screen->hidden_cursor || is_full_screen(question->screen)))
		sign = MAX(sign, FAINT);
	/* It may still be thinking about the last answer. */
	if (digest_words(question) == question->last.words && question->raw)
		return drawn ? MIN(sign, FAINT) : NO_SIGN;
	return sign;
}

bool names_a_secret(struct span span)
{
	static const char *const starts[] = {
		"passw", "passphrase", "pass phrase", "passcode", "secret", "token", "api key",
		"access key", "private key", "kennwort", "mot de passe", "contraseña", "senha",
	};
	static const char *const anywhere[] = {
		"ароль", "密码", "密碼", "パスワード", "비밀번호",
	};

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (find_word(span, starts[i], false))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(anywhere); i++)
		if (contains(span, anywhere[i]))
			return true;
	return find_word(span, "pin", true) || find_word(span, "otp", true);
}

bool asks_for_secret(const struct question *question)
{
	struct span prompt = question->prompt;

	if (prompt.start >= question->old.start && prompt.start < question->old.end)
		prompt.start = MIN(question->old.end, prompt.end);
	return names_a_secret(prompt) && !offers_yes_or_no(prompt);
}

bool may_hide_typing(const struct question *question)
{
	static const char *const words[] = { "code", "key", "masked", "hidden" };
	const struct screen *screen = question->screen;

	/* A dialog's field has the cursor, while its default button is marked. */
	for (int i = 0; i < question->mark_count; i++)
		if (!is_full_screen(screen) || screen->hidden_cursor ||
		    is_under_cursor(question, &question->marks[i]))
			return false;
	if (is_full_screen(screen) ? names_a_secret(span_of(question->text)) :
				     asks_for_secret(question))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (find_word(question->prompt, words[i], true))
			return !find_word(question->prompt, "press", true);
	return false;
}

bool shows_choices(const struct question *question, const char *answer)
{
	const struct screen *screen = question->screen;
	const char *name = *answer ? spell_out(answer) : "yes";
	bool typing = !screen->hidden_cursor && (screen->cursor.column || is_full_screen(screen));

	if (find_word(question->prompt, "any key", true))
		return false;
	/* If both buttons have a shade, the screen does not say which is marked. */
	if (spell_out(answer) != answer &&
	    (offers_yes_or_no(question->prompt) ||
	     (is_marked(question, "yes") && is_marked(question, "no"))))
		return false;
	for (const struct mark *mark = question->marks;
	     mark < question->marks + question->mark_count; mark++) {
		if (typing && (is_under_cursor(question, mark) ||
			       (mark->pointed && mark->part->number > screen->cursor.row)))
			return true;
		if (!typing && (mark->listed || is_under_cursor(question, mark) ||
				find_word(span_of(question->text), name, true)))
			return true;
	}
	return false;
}

const char *pager_key(const struct question *question)
{
	const struct part *input = question->input;
	struct span line = open_line(question);
	bool reversed;

	if (!question->raw || !input || question->screen->hidden_cursor || line.start == line.end)
		return NULL;
	reversed = input->row->cells[0].shade & input->row->cells[question->column - 1].shade &
		   REVERSE;
	if (reversed && contains(line, "(END)"))
		return "q";
	if (contains(line, "--More--") ||
	    (input->number == ROWS - 1 && (equals(line, ":") ||
					   (reversed && judge_open_line(line) != PLAIN))))
		return " ";
	return NULL;
}
