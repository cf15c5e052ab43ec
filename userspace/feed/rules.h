/* SPDX-License-Identifier: GPL-2.0-only */
/* The answers that the user gave, and the choice of one for each prompt. */
#ifndef RULES_H
#define RULES_H

#include "names.h"

/* A terminal's line holds this many bytes, and a newline. An answer never contains a newline. */
#define ANSWER_MAX	4095
/* A cycle of up to this many questions is detected if it keeps repeating. */
#define CYCLE_MAX	16

/* A list of answers that are given in order. */
struct texts {
	char **items;
	size_t count, used;
};

/* An entry in the history that is used to detect cycles. */
struct past_question {
	uint64_t text;		/* a hash of everything in view */
	uint64_t password;	/* a hash of the process, the prompt and the password, or 0 */
	size_t repeats;		/* for entry N, how long the cycle of N + 1 questions has lasted */
};

/* The answer for one prompt, or the reason to stop there. */
struct answer {
	const char *text;	/* what to type, or NULL to stop */
	const char *why;	/* the reason to stop, or NULL */
	enum { FROM_RULE, FROM_ANSWER, FROM_YES, FROM_NO, FROM_DEFAULTS, FROM_LINE } source;
	struct rule *rule;	/* the rule that gave the answer, or NULL */
	bool keys;		/* @text is a list of key names */
	bool secret;		/* @text must never be shown */

	/* After a stop, these select the advice that the user gets. */
	struct rule *conflict;	/* a rule that may apply and would answer differently, or NULL */
	bool needs_gap;		/* only a rule with "..." would resolve the conflict */
	bool unprompted;	/* the screen shows no question */
	bool not_offered;	/* the answer is not among the prompt's choices */
	bool another_file;	/* @rule names a file, and the question is about another */
	const struct rule *regex;	/* an unused rule that looks like a regex, or NULL */
};

struct answers {
	struct rules rules;
	struct files files;
	struct texts once;	/* from --answer */
	struct texts lines;	/* from --line or --pattern-file, and repeated for ever */
	bool lines_are_a_file;
	bool yes, no, defaults, unprompted, strict;	/* the options of these names */
	bool limited;		/* --lines was given, and @limit is its value */
	uint64_t limit;
	uint64_t given;		/* the number of answers so far */
	void *declined;		/* a tsearch() tree of the prompts that the user declined */
	struct answer last;	/* the previous answer, if the user chose it for a yes or no */
	struct past_question past[CYCLE_MAX];	/* the latest is first */
};

/* Whether @answer is meant for any question. A rule or an --answer is for a particular one. */
bool is_fallback(struct answer answer);
/* Call this after match_rules(). It changes nothing. @reader is the process that is asking. */
struct answer choose_answer(const struct answers *answers, const struct view *view,
			    const struct prompt *prompt, pid_t reader);
/* Records that @answer is being given. */
void use_answer(struct answers *answers, const struct view *view, const struct prompt *prompt,
		pid_t reader, struct answer answer);

#endif
