/* SPDX-License-Identifier: GPL-2.0-only */
/* The answers that the user gave, and which one a question gets. None has a newline. */
#ifndef ANSWERS_H
#define ANSWERS_H

#include "question.h"

/* A terminal's line holds this, and its newline. */
#define ANSWER_MAX	4095
/* The most questions in a circle that is noticed. */
#define CIRCLE_MAX	16

struct texts {
	char **items;
	size_t count, used;
};

struct rule {
	const char *cue;	/* with its blanks squeezed, as a question's are */
	const char *reply;
	bool keys;		/* the reply is names of keys */
	bool secret;		/* it has answered a prompt that hides typing */
	uint64_t prompt;	/* a hash of that prompt's letters */
	bool matched_last, matched_ever;
};

struct answers {
	struct rule *rules;
	size_t rule_count;
	struct texts once, repeated;
	bool guessing;		/* y, when nothing else applies */
	bool strict, limited;	/* --strict; --lines */
	uint64_t limit, given, guesses;
	uint64_t history[CIRCLE_MAX];	/* of questions, the latest first */
	size_t repeats[CIRCLE_MAX];	/* how many in a row were that many questions back too */
};

struct answer {
	const char *text;	/* NULL if there is none, and then @why says why */
	const char *why;
	enum { FROM_RULE, FROM_ANSWER, FROM_LINE, GUESSED } source;
	struct rule *rule;
	bool keys;
};

/* These two use up no answer. @shows says whether typing would show on the screen. */
const char *find_last_cue(const struct answers *answers, const struct question *question);
struct answer choose_answer(const struct answers *answers, const struct question *question,
			    bool shows);
void use_answer(struct answers *answers, const struct question *question, struct answer answer);
bool may_be_secret(const struct rule *rule);

#endif
