/* SPDX-License-Identifier: GPL-2.0-only */
/* The answers that the user gave, and which one a question gets. None has a newline. */
#ifndef ANSWERS_H
#define ANSWERS_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/line.h"

/* A terminal's line holds this, and its newline. */
#define ANSWER_MAX	4095

struct texts {
	char **items;
	size_t count, used;
};

struct answers {
	struct texts cues, replies;	/* the two halves of each --when */
	struct texts once, repeated;
	bool limited;			/* by --lines */
	uint64_t limit, given;
	char *last_question;
	size_t repeats;			/* of that, in a row */
};

/* What cannot be typed ends the program. */
void add_answer(struct answers *answers, char *text);
void add_rule(struct answers *answers, char *rule);
/* @path names the file that held the lines, or is NULL for --line. */
void add_lines(struct answers *answers, struct line lines, const char *path);

/* The reply of the rule that matches nearest the end, and of several the first; or NULL. */
const char *apply_rules(const struct answers *answers, const char *question);
/* Uses nothing up. Returns NULL if there is no answer, and then sets @why. */
const char *choose_answer(const struct answers *answers, const char *question, const char **why);
void use_answer(struct answers *answers, const char *question, const char *answer);

#endif
