/* SPDX-License-Identifier: GPL-2.0-only */
/* Where each rule's text stands: in the prompt, above it, or nowhere. */
#ifndef MATCH_H
#define MATCH_H

#include "classify.h"
#include "compare.h"
#include "subject.h"

enum place { NOWHERE, ABOVE, IN_PROMPT };

struct match {
	enum place place;	/* of the text's end */
	bool fits, same_case;
	bool whole;		/* it fits as whole words */
	bool uses_above;	/* it would not fit the prompt alone */
	bool asked_for;		/* the prompt's last clause holds it, or an order comes first */
	bool partial;		/* it needs whole words, and its text is only part of one */
	bool uncertain;		/* it would fit, but is partial, or may be an answer's result */
};

/* How much of a rule's text has been found in the output that has left the screen. */
struct progress {
	const char *left_to_find;	/* of the rule's @unquoted */
	size_t offset;			/* in the output, where the search goes on */
};

struct rule {
	const char *text;	/* with its blanks squeezed, as a view's are */
	const char *pattern, *folded, *unquoted;
	const char *first_piece;	/* of @folded, or NULL if that has no gap */
	const char *answer;
	bool keys;		/* the answer is names of keys */
	bool secret;
	bool declines;		/* the answer is a no, or a letter that may be one, such as d */
	bool optional;		/* it may go unused */
	bool like_regex;	/* it declines, and its text was probably not meant as plain text */
	bool follows, has_next;	/* it is one of several with the same text */
	bool waiting, fitted;
	bool settled;		/* it has fitted as whole words */
	bool unsettled;		/* its text was above an earlier question, and it is not settled */
	bool overruled;		/* a question that it could have declined got another answer */
	uint64_t answered;	/* the last prompt that it did, or 0 */
	uint64_t declined;	/* the topic of a prompt that it declined from above, or 0 */
	struct subject subject;	/* of the last question that it fitted from above */

	struct progress in_part, as_words;
	struct subject_search lost_lines;

	/* These are for the present question. */
	struct match match;
	struct subject_search above;
};

struct rules {
	struct rule *items, *end;
	size_t count;
	bool optional;		/* those that are added from now on are */
	char *output;		/* the end of what has left the screen since the last key, folded */
	size_t size, overlap;
};

bool is_part_of(const struct rule *part, const struct rule *whole);
void search_output(struct rules *rules, struct span text);
void forget_output(struct rules *rules);
/* Fills in each rule's match, and returns the nearest place. */
enum place match_rules(struct rules *rules, const struct view *view, const struct prompt *prompt);

#endif
