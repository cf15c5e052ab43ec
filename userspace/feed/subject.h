/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A rule with "..." names a question by a line above it, which is its subject. A command may print
 * that text again as the result of the answer, so each later match is compared with the last.
 */
#ifndef SUBJECT_H
#define SUBJECT_H

#include "text.h"

#define SUBJECT_MAX	256

struct subject {
	char text[SUBJECT_MAX];	/* the start of the line, or empty if none is known */
	uint64_t start;		/* a hash that is equal for lines that start alike */
	int words;
};

enum subject_verdict {
	SUBJECT_UNCERTAIN,	/* no line that has the rule's text starts like the last subject */
	SUBJECT_ALIKE,		/* one does */
	SUBJECT_RESULT,		/* the text is only in a report on the last subject */
	SUBJECT_SUPERSEDED,	/* a later line starts like the last subject, and lacks the text */
};

/* What the lines since the last key have shown of one rule's text. */
struct subject_search {
	enum subject_verdict verdict;
	struct subject found;	/* the matching line, which will be the new subject */
	bool first_is_result;	/* the first line repeats the last subject behind another word */
	bool next_subject;	/* a line has the form of the last subject, and lacks the text */
	bool has_bare_name;	/* the text has quotes, and a line has it if they are ignored */
	size_t lines, matches;	/* how many lines were searched, and how many had the text */
};

/* Adds the next @line, which is normalized and in lower case, and @matches the rule or not. */
void search_for_subject(struct subject_search *search, const struct subject *last,
			struct span line, bool indented, bool matches);

#endif
