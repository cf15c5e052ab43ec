/* SPDX-License-Identifier: GPL-2.0-only */
/* The answers that the user gave, and which one a prompt gets. None has a newline. */
#ifndef RULES_H
#define RULES_H

#include "classify.h"

/* A terminal's line holds this, and its newline. */
#define ANSWER_MAX	4095
/* The most questions in a circle that is noticed. */
#define CIRCLE_MAX	16
/* This stands for any text, in a rule and in its pattern. */
#define ELLIPSIS	"..."
#define GAP		'\n'

struct texts {
	char **items;
	size_t count, used;
};

struct rule {
	const char *text;	/* with its blanks squeezed, as a view's are */
	const char *pattern, *folded;
	const char *answer;
	bool keys;		/* the answer is names of keys */
	bool secret;
	bool has_next;		/* a later rule has the same text, and waits for this one */
	bool waiting, used_up;
	bool answered;		/* it has done so with its text in the prompt */
	bool matched_ever;
	const char *unheard;	/* for a no: what is left of @folded to find in the output */
};

struct past_question {
	uint64_t text;
	uint64_t password;	/* a hash of the process, the prompt and the answer, or 0 */
	size_t repeats;		/* how many in a row were also asked this many questions back */
};

struct answers {
	struct rule *rules;
	size_t rule_count;
	struct texts once, lines;
	bool lines_are_a_file;
	bool yes, strict, limited;	/* --yes; --strict; --lines */
	uint64_t limit, given, agreed;
	struct rule *last_no;	/* if the last answer was this rule's no */
	struct past_question past[CIRCLE_MAX];	/* the latest is first */
	/* Folded output that has left the screen. Its start has been searched already. */
	char *heard, *heard_end;
	size_t overlap;
};

struct answer {
	const char *text;	/* NULL if there is none, and then @why says why */
	const char *why;
	enum { FROM_RULE, FROM_ANSWER, FROM_YES, FROM_LINE } source;
	struct rule *rule;
	bool keys, secret;
};

/* Where the text of the nearest rule ends. */
enum place { NOWHERE, ABOVE, IN_PROMPT };

/* Returns whether any rule says no, so that the output must be overheard. */
bool prepare_rules(struct answers *answers);
/* Searches folded text for the rules that say no, and remembers until forget_output(). */
void overhear(struct answers *answers, struct span text);
void forget_output(struct answers *answers);
enum place find_rules(const struct answers *answers, const struct view *view,
		      const struct prompt *prompt);
/* This uses nothing up. @reader is the process that asks. */
struct answer choose_answer(struct answers *answers, const struct view *view,
			    const struct prompt *prompt, pid_t reader);
void use_answer(struct answers *answers, const struct view *view, const struct prompt *prompt,
		pid_t reader, struct answer answer);

#endif
