/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds each rule's text in the output: in the prompt, above it, or nowhere. */
#ifndef MATCH_H
#define MATCH_H

#include "classify.h"
#include "compare.h"
#include "subject.h"

enum place { NOWHERE, ABOVE, IN_PROMPT };

/* How one rule relates to the current question. */
struct match {
	enum place place;	/* where the last piece of the rule's text was found */
	bool matches;		/* the rule matches this question, and so may answer it */
	bool same_case;		/* its last piece also matches in the same letter case */
	bool whole;		/* it matches as whole words */
	bool words_above;	/* its text is whole words above the prompt, but not in it */
	bool uses_above;	/* it needs the text above the prompt in order to match */
	bool asked_for;		/* the prompt asks for what the rule names, not just mentions it */
	bool partial;		/* it needs whole words, but was found only inside a word */
	bool uncertain;		/* it would match, but is partial or may be in an answer's output */
	bool reworded;		/* it would match, but for its quotes or the order of its pieces */
};

/* How much of a rule's text has been found in the output that has left the screen. */
struct progress {
	const char *left_to_find;	/* the remaining pieces of the rule's @unquoted */
	size_t offset;			/* where in the saved output the search resumes */
};

struct rule {
	/* These come from the command line. */
	const char *text;	/* as given, but with one space for each run of blanks */
	const char *pattern;	/* @text normalized, with GAP and WILDCARD characters */
	const char *folded;	/* @pattern in lower case */
	const char *unquoted;	/* @folded without any quotes around the whole of it */
	const char *first_piece;	/* @folded up to its first gap, or NULL if it has none */
	const char *answer;
	bool keys;		/* the answer is a list of key names */
	bool secret;		/* the answer must never be shown */
	bool declines;		/* the answer is a no, or a letter that may be one, such as d */
	bool optional;		/* the rule may go unused */
	bool like_regex;	/* it declines, and its text was probably meant as a regex */
	bool follows;		/* an earlier rule has the same text */
	bool has_next;		/* a later rule has the same text */

	/* These come from the file system. */
	bool is_path;		/* its text was the path of a file when the command started */
	bool is_argument;	/* its text is the last component of a file that is an argument */
	bool names_a_file;	/* either of those, or a prompt has quoted a file of that name */

	/* These record what has happened at earlier questions. */
	bool waiting;		/* it is the turn of another rule with the same text */
	bool matched;		/* the rule has matched a question */
	bool settled;		/* it has matched a question as whole words */
	bool unsettled;		/* its text was above a question, and it has yet to match one */
	bool announced;		/* it had @words_above, and has yet to match as whole words */
	bool overruled;		/* a question that it could have declined got another answer */
	uint64_t answered;	/* the hash of the last prompt that it answered, or 0 */
	uint64_t declined;	/* the topic of a prompt that it declined from above, or 0 */
	struct subject subject;	/* the line above the last question that it matched */

	/* These are searches of the output that has left the screen since the last key. */
	struct progress in_part;	/* for the text anywhere, even inside a word */
	struct progress as_words;	/* for the text as whole words */
	struct subject_search lost_lines;

	/* These are for the current question. */
	struct match match;
	struct subject_search above;
};

struct rules {
	struct rule *items, *end;
	size_t count;
	bool optional;		/* --optional has been given, and applies to later rules */
	char *output;		/* the latest text to leave the screen, normalized, in lower case */
	size_t size;		/* the length of @output */
	size_t overlap;		/* how much of @output to keep, so that no match is cut in two */
};

/* Whether the text of @part occurs in that of @whole, which is therefore at least as specific. */
bool is_part_of(const struct rule *part, const struct rule *whole);
/*
 * Whether @other is a more specific form of @rule, and so can answer a question in its place. With
 * @whole, it must have the text of @rule as whole words, so data.txt does not cover a.txt.
 */
bool is_covered_by(const struct rule *rule, const struct rule *other, bool whole);
/* Whether @rule does not match, and may have been found only because its quotes were ignored. */
bool is_found_loosely(const struct rule *rule);
/* Searches @text, which is about to leave the screen, on behalf of every rule. */
void search_output(struct rules *rules, struct span text);
/* Starts those searches afresh. Call it whenever a key is sent. */
void forget_output(struct rules *rules);
/* Fills in each rule's match. Returns the place nearest to the prompt where any was found. */
enum place match_rules(struct rules *rules, const struct view *view, const struct prompt *prompt);

#endif
