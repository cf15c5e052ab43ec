/* SPDX-License-Identifier: GPL-2.0-only */
/* Where each rule's text stands: in the prompt, above it, or nowhere. */
#ifndef MATCH_H
#define MATCH_H

#include "classify.h"

/* This stands for any text, in a rule's pattern. */
#define GAP		'\n'

enum place { NOWHERE, ABOVE, IN_PROMPT };

struct match {
	enum place place;	/* of the text's end */
	bool fits, same_case;
	bool whole;		/* it fits as whole words */
	bool uses_above;	/* it would not fit the prompt alone */
	bool asked_for;		/* the prompt's last clause holds it, or an order comes first */
};

struct rule {
	const char *text;	/* with its blanks squeezed, as a view's are */
	const char *pattern, *folded, *unquoted;
	const char *answer;
	bool keys;		/* the answer is names of keys */
	bool secret;
	bool follows, has_next;	/* it is one of several with the same text */
	bool waiting, fitted;
	bool settled;		/* it has fitted as whole words */
	bool unsettled;		/* its text was above an earlier question, and it is not settled */
	uint64_t answered;	/* the last prompt that it did, or 0 */
	uint64_t declined;	/* the topic of a prompt that it declined from above, or 0 */
	const char *left_to_find;	/* of @unquoted, in the output from @offset on */
	size_t offset;
	struct match match;	/* with the present question */
};

struct rules {
	struct rule *items, *end;
	size_t count;
	char *output;		/* the end of what has left the screen since the last key, folded */
	size_t size, overlap;
};

bool is_part_of(const struct rule *part, const struct rule *whole);
void search_output(struct rules *rules, struct span text);
void forget_output(struct rules *rules);
/* Fills in each rule's match, and returns the nearest place. */
enum place match_rules(struct rules *rules, const struct view *view, const struct prompt *prompt);

#endif
