/* SPDX-License-Identifier: GPL-2.0-only */
/* The answers that the user gave, and which one a prompt gets. None has a newline. */
#ifndef RULES_H
#define RULES_H

#include "match.h"

/* A terminal's line holds this, and its newline. */
#define ANSWER_MAX	4095
/* A run of up to this many questions is noticed if it keeps coming back. */
#define CIRCLE_MAX	16

struct texts {
	char **items;
	size_t count, used;
};

struct past_question {
	uint64_t text;
	uint64_t password;	/* a hash of the process, the prompt and the answer, or 0 */
	size_t repeats;		/* how many in a row were also asked this many questions back */
};

struct answer {
	const char *text;	/* NULL if there is none, and then @why says why */
	const char *why;
	enum { FROM_RULE, FROM_ANSWER, FROM_YES, FROM_NO, FROM_DEFAULTS, FROM_LINE } source;
	struct rule *rule, *rival;
	bool keys, secret;
	bool needs_gap;		/* only a rule with "..." would settle it */
	bool unprompted;	/* the screen shows no question */
	bool not_offered;	/* it is not among the prompt's choices */
	const struct rule *regex;	/* one that was probably meant to decline this, or NULL */
};

struct answers {
	struct rules rules;
	struct texts once, lines;
	bool lines_are_a_file;
	bool yes, no, defaults, unprompted, strict;	/* the options of these names */
	bool limited;		/* --lines */
	uint64_t limit, given;
	void *declined;		/* a tree of the prompts to which the user chose not to agree */
	struct answer last;	/* if the user chose it, for a prompt that takes yes or no */
	struct past_question past[CIRCLE_MAX];	/* the latest is first */
};

/* Whether it is for any question, whereas a rule or an --answer is for a particular one. */
bool is_fallback(struct answer answer);
/* This follows match_rules(), and uses nothing up. @reader is the process that asks. */
struct answer choose_answer(const struct answers *answers, const struct view *view,
			    const struct prompt *prompt, pid_t reader);
void use_answer(struct answers *answers, const struct view *view, const struct prompt *prompt,
		pid_t reader, struct answer answer);

#endif
