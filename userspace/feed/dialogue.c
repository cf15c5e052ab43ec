// SPDX-License-Identifier: GPL-2.0-only
/* When the command is asking, and how long it has had to respond. Every timer is here. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "dialogue.h"

#define NEVER		INFINITY

/*
 * The seconds for which a prompt must stand still before it is answered. The less sure it is
 * that the command waits, the more the screen must ask. They are not round, since a script's
 * own pauses are.
 */
static const double stillness[READING + 1][PLAIN + 1] = {
	/*		  NO_SIGN, FAINT, LIKELY, PLAIN */
	/* In raw mode, it may look for a key now and then, and sleep between. */
	[NOT_WAITING]	= { NEVER, NEVER, NEVER, 2.3 },
	[HIDDEN]	= { NEVER, NEVER, 2.3, 1.17 },
	[LISTENING]	= { NEVER, 5.3, 1.17, 0.13 },
	[ATTENTIVE]	= { NEVER, 1.17, 0.13, 0.06 },
	[ASKING]	= { 2.3, 1.17, 0.13, 0.06 },
	[READING]	= { 0, 0, 0, 0 },
};

/* A thread that can run may be bringing the question. One that has had this long is not. */
#define BUSY_CPU	0.1
#define BUSY_SECONDS	3.1
/* An event loop may draw on a timer. */
#define REDRAW		0.31
/* A command that took a key in silence may be acting on it. */
#define RESPONSE	1.17
#define BUSY_RESPONSE	5.3
/* Keys that lie unread for this long would go to a later question. */
#define UNREAD		3.1
#define UNREAD_HIDDEN	0.53
#define STALL		10

void open_dialogue(struct dialogue *dialogue, struct screen *screen, struct answers *answers)
{
	memset(dialogue, 0, sizeof(*dialogue));
	dialogue->answers = answers;
	open_question(&dialogue->question, screen);
}

static void start_waiting(struct dialogue *dialogue, const struct sight *sight)
{
	dialogue->waiting_since = sight->now;
	dialogue->waited = sight->activity.wait;
	dialogue->cpu_then = sight->activity.cpu;
}

/* A spinner changes a line, but not its words. */
static void watch_screen(struct dialogue *dialogue, const struct sight *sight)
{
	struct question *question = &dialogue->question;
	uint64_t words, line;

	read_question(question, sight->raw, dialogue->giving.stage != DONE);
	words = digest(digest_marks(question), question->prompt, is_letter);
	line = digest(words, question->prompt, NULL);
	if (words != dialogue->words)
		dialogue->words_since = sight->now;
	if (line != dialogue->line)
		dialogue->line_since = sight->now;
	dialogue->words = words;
	dialogue->line = line;
}

static bool is_busy(const struct dialogue *dialogue, const struct sight *sight)
{
	return sight->activity.running && sight->activity.cpu < dialogue->cpu_then + BUSY_CPU &&
	       sight->now < dialogue->waiting_since + BUSY_SECONDS;
}

static enum patience find_patience(const struct dialogue *dialogue, const struct sight *sight)
{
	double still = sight->now - MAX(dialogue->waiting_since, dialogue->words_since);
	enum wait wait = sight->activity.wait;

	if (still >= (wait > LISTENING ? RESPONSE : BUSY_RESPONSE))
		return NO_RESPONSE;
	if (still >= REDRAW)
		return NO_REDRAW;
	return wait > HIDDEN ? SETTLED : TOO_SOON;
}

static bool is_asking(struct dialogue *dialogue, const struct sight *sight)
{
	const struct question *question = &dialogue->question;
	const char *cue = find_last_cue(dialogue->answers, question);
	enum wait wait = sight->activity.wait;
	enum sign sign = judge_sign(question, cue);
	double since = sign == PLAIN && wait ? dialogue->words_since : dialogue->line_since;

	/* The far end of ssh -t cannot be seen, and would keep our keys for a later question. */
	if (sight->relays && wait < ASKING && sign == FAINT && !cue &&
	    !is_full_screen(question->screen))
		return false;
	return sight->now - MAX(since, dialogue->waiting_since) >= stillness[wait][sign];
}

static struct action answer_question(struct dialogue *dialogue, const struct sight *sight)
{
	struct question *question = &dialogue->question;
	bool shows = sight->raw ? !shows_choices(question, "") : sight->echoes;
	struct answer answer = choose_answer(dialogue->answers, question, shows);
	const char *page = pager_key(question);
	struct action action;

	/* Text that a pager shows is no question, but its own line may have a rule. */
	if (page && !(answer.rule && is_on_prompt(question, find_last_cue(dialogue->answers,
									  question)))) {
		remember_question(question, "", false);
		return (struct action){ .keys = page };
	}
	if (!answer.text)
		return stop_because(answer.why);
	use_answer(dialogue->answers, question, answer);
	dialogue->unseen = sight->activity.wait == NOT_WAITING;
	action = begin_giving(&dialogue->giving, question, answer, sight);
	action.began = true;
	return action;
}

static struct action judge_unread(const struct dialogue *dialogue, const struct sight *sight)
{
	double limit = sight->activity.wait == HIDDEN ? UNREAD_HIDDEN : UNREAD;

	if (sight->unread < dialogue->typed_size || !dialogue->typed_size ||
	    sight->activity.running || sight->now < dialogue->typed_at + limit)
		return (struct action){};
	return stop_because("this looked like a question, but its answer was not read");
}

static struct action decide(struct dialogue *dialogue, const struct sight *sight)
{
	const struct activity *activity = &sight->activity;
	bool giving = dialogue->giving.stage != DONE;
	bool may_wait = activity->wait || (sight->raw && (!giving || dialogue->unseen));

	if (sight->unread || !may_wait || !dialogue->waiting_since ||
	    dialogue->waited != !!activity->wait)
		start_waiting(dialogue, sight);
	if (sight->unread)
		return judge_unread(dialogue, sight);
	dialogue->typed_size = 0;
	if (!may_wait || is_busy(dialogue, sight))
		return (struct action){};

	watch_screen(dialogue, sight);
	if (giving)
		return go_on_giving(&dialogue->giving, &dialogue->question, sight,
				    find_patience(dialogue, sight));
	if (activity->wait == READING || is_asking(dialogue, sight) ||
	    (activity->wait && pager_key(&dialogue->question)))
		return answer_question(dialogue, sight);
	return (struct action){
		.stalled = !dialogue->stalled && activity->wait && !activity->running &&
			   sight->now > MAX(dialogue->waiting_since, dialogue->line_since) + STALL,
	};
}

struct action step(struct dialogue *dialogue, const struct sight *sight)
{
	struct action action = decide(dialogue, sight);
	struct giving *giving = &dialogue->giving;

	if (action.keys) {
		dialogue->typed_at = sight->now;
		dialogue->typed_size = strlen(action.keys);
		/* From when the keys are seen to have been read. */
		dialogue->waiting_since = 0;
	}
	if (action.finished && giving->answer.rule)
		giving->answer.rule->secret |= giving->secret;
	dialogue->stalled |= action.stalled;
	return action;
}
