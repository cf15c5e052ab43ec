// SPDX-License-Identifier: GPL-2.0-only
/* Telling when the command waits, and typing one answer each time. */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>

#include "feed.h"
#include "lib/cli.h"
#include "lib/clock.h"
#include "terminal.h"

/* Times are seconds of silence. They are not round, since a script's own pauses are. */
#define FIRST_LOOK	0.00001
#define LONGEST_PAUSE	0.1
/* A question may still be on its way, through tee for one. */
#define SETTLE		0.04
/* Before an offer: after what looks like a question, after other text, and after none. */
#define AFTER_QUESTION	0.23
#define AFTER_TEXT	1.17
#define AFTER_NOTHING	2.3
#define LONGEST_GAP	10
/* How long an offer stands. A busy machine gets longer on each try. */
#define FIRST_OFFER	0.02
#define LONGEST_OFFER	0.16

struct dialogue {
	struct terminal terminal;
	struct answers *answers;
	struct termios mode;	/* one reading for all of a look, since the command may change it */
	double quiet_since;
	double next_offer;	/* after this much silence, once one was taken back */
	double offer_time;
	bool answered;		/* at least once */
	bool typing;		/* in raw mode, the last answer has not had its Enter */
	size_t typed;		/* bytes of it so far */
};

static void break_silence(struct dialogue *dialogue)
{
	dialogue->quiet_since = now();
	dialogue->next_offer = 0;
	dialogue->offer_time = FIRST_OFFER;
}

static bool ends_in_one_of(const char *text, const char *marks)
{
	size_t size = strlen(text);

	while (size && text[size - 1] == ' ')
		size--;
	return size && strchr(marks, text[size - 1]);
}

static bool looks_like_question(const char *text)
{
	return ends_in_one_of(text, "?:>])");
}

/* Returns whether the command took the keys. */
static bool try_keys(struct dialogue *dialogue, const char *keys, size_t size, bool sure)
{
	struct terminal *terminal = &dialogue->terminal;
	size_t printed = terminal->question.size;
	bool asked = dialogue->typing || looks_like_question(terminal->question.text);
	struct offer offer = { keys, size, dialogue->mode, dialogue->offer_time, asked };
	double silence;

	if (sure)
		type_keys(terminal, keys, size);
	if (sure || make_offer(terminal, &offer)) {
		break_silence(dialogue);
		return true;
	}
	silence = now() - dialogue->quiet_since;
	dialogue->next_offer = silence + MIN(silence * (asked ? 0.5 : 2), LONGEST_GAP);
	dialogue->offer_time = MIN(2 * dialogue->offer_time, LONGEST_OFFER);
	if (terminal->question.size != printed)
		break_silence(dialogue);
	return false;
}

/* Ends the command, if it really is waiting. */
static void refuse(struct dialogue *dialogue, const char *question, const char *why, bool sure)
{
	struct terminal *terminal = &dialogue->terminal;
	struct termios mode = dialogue->mode;
	/* A null byte is no answer, and with no newline a line's reader goes on waiting. */
	char probe[] = { '\0', mode.c_cc[VEOF] };

	if (!sure && !try_keys(dialogue, probe, mode.c_lflag & ICANON ? 2 : 1, false))
		return;
	kill_session(terminal);
	question = strdup(*question ? question : "(it printed nothing)") ?: "";
	relay_last_output(terminal);
	/* On a shared screen, the question's line is still open. */
	fputc('\n', stderr);
	fail(0, "%s, so '%s' was ended:\n%s", why, terminal->command.words[0], question);
}

/* Its first character, with the bytes that continue it in UTF-8. */
static size_t first_key(const char *answer)
{
	size_t size = 1;

	while ((answer[size] & 0xc0) == 0x80)
		size++;
	return size;
}

static void answer(struct dialogue *dialogue, const char *question, bool sure)
{
	bool raw = !(dialogue->mode.c_lflag & ICANON);
	const char *why, *text = choose_answer(dialogue->answers, question, &why);
	char keys[ANSWER_MAX + 2];
	size_t size;

	if (!text) {
		refuse(dialogue, question, why, sure);
		return;
	}
	size = snprintf(keys, sizeof(keys), "%s%c", text, raw ? '\r' : '\n');
	/* It may want one key only, and the rest would answer its next question. */
	if (raw && *text)
		size = first_key(text);
	if (!try_keys(dialogue, keys, size, sure))
		return;
	use_answer(dialogue->answers, question, text);
	begin_question(&dialogue->terminal.question, text);
	dialogue->answered = true;
	dialogue->typing = raw && *text;
	dialogue->typed = size;
}

/* It has not moved on, so it is a line editor: type the rest, and then Enter. */
static void keep_typing(struct dialogue *dialogue)
{
	struct question *question = &dialogue->terminal.question;
	const char *rest = question->echo + dialogue->typed;

	if (*rest) {
		bool echoes = dialogue->mode.c_lflag & ECHO;

		if (!try_keys(dialogue, rest, strlen(rest), false))
			return;
		dialogue->typed += strlen(rest);
		/* The terminal's own echo of an offer is lost, so expect none at all. */
		if (echoes)
			begin_question(question, question->echo);
	} else if (try_keys(dialogue, "\r", 1, false)) {
		begin_question(question, "");
		dialogue->typing = false;
	}
}

static bool is_editing(const struct dialogue *dialogue)
{
	return dialogue->typing && !(dialogue->mode.c_lflag & ICANON) &&
	       is_only_echo(&dialogue->terminal.question, dialogue->typed);
}

/*
 * apt, script and "ssh -t" turn output processing off, and pass every key on to a
 * terminal of their own. That they take an offer shows nothing, so the text must ask.
 */
static bool may_be_waiting(const struct dialogue *dialogue, const char *question)
{
	return dialogue->mode.c_oflag & OPOST ||
	       looks_like_question(question) || apply_rules(dialogue->answers, question);
}

static void look(struct dialogue *dialogue, double silence)
{
	struct terminal *terminal = &dialogue->terminal;
	const char *question = read_question(&terminal->question);
	double patience = looks_like_question(question) ? AFTER_QUESTION :
			  *question ? AFTER_TEXT : AFTER_NOTHING;
	bool open_line = *question && !ends_in_one_of(question, "\n");
	/* A read that has its answer looks blocked until it returns, which a busy CPU can delay. */
	bool new_read = *question || !dialogue->answered;

	dialogue->mode = terminal_mode(terminal);
	if (is_editing(dialogue)) {
		if (silence >= MAX(SETTLE, dialogue->next_offer) && !count_unread(terminal))
			keep_typing(dialogue);
	} else if ((open_line || silence >= SETTLE) && has_blocked_reader(terminal)) {
		/* It may have changed the mode, or printed more, before it blocked. */
		dialogue->mode = terminal_mode(terminal);
		if (relay_output(terminal))
			break_silence(dialogue);
		else
			answer(dialogue, question, new_read);
	} else if (silence >= MAX(patience, dialogue->next_offer) && !count_unread(terminal) &&
		   may_be_waiting(dialogue, question)) {
		answer(dialogue, question, false);
	}
}

void answer_command(struct answers *answers, char *words[])
{
	static struct dialogue dialogue;	/* too large for a small stack */
	struct terminal *terminal = &dialogue.terminal;
	struct pollfd master = { .events = POLLIN };

	dialogue.answers = answers;
	begin_question(&terminal->question, "");
	start_session(terminal, words);
	master.fd = terminal->master;
	/* By default a timer may ring later than a whole question takes. */
	prctl(PR_SET_TIMERSLACK, 1UL);
	break_silence(&dialogue);

	while (!terminal->command.ended) {
		/* Look often just after output, and less often as the silence goes on. */
		double pause = MIN(FIRST_LOOK + (now() - dialogue.quiet_since) / 4, LONGEST_PAUSE);

		await(&terminal->command, &master, terminal->held ? 0 : pause);
		if (master.revents || terminal->held) {
			relay_output(terminal);
			break_silence(&dialogue);
		}
		if (!terminal->command.ended)
			look(&dialogue, now() - dialogue.quiet_since);
	}
	relay_last_output(terminal);
	end_like(terminal->command.status);
}
