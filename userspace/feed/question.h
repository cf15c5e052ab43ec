/* SPDX-License-Identifier: GPL-2.0-only */
/* The question: what the screen has come to show since the last key. */
#ifndef QUESTION_H
#define QUESTION_H

#include "screen.h"
#include "text.h"

#define QUESTION_LINES	10
#define MAX_MARKS	8
#define LABEL_MAX	256

/* The screen's evidence that the command asks. It matters if the command may be at work. */
enum sign { NO_SIGN, FAINT, LIKELY, PLAIN };

/* A row of the question. */
struct part {
	struct row *row;
	int number;		/* on the screen */
	struct span text;
	struct span line;	/* with the rows that it is wrapped to and from */
};

/* A choice that stands out from the others. */
struct mark {
	char label[LABEL_MAX];
	const struct part *part;
	int from, to;		/* its columns */
	bool pointed;		/* by a sign before it, and not by its shade */
	bool listed;		/* it has a neighbour that is surely another choice */
	bool boxed;		/* an item in a check list, which Enter does not tick */
};

/* How things stood at the last key. */
struct memory {
	const struct row *input_row;
	uint64_t words, prompt_words;
	char *answer;
	bool echoed;		/* the terminal itself showed the answer */
};

struct question {
	struct screen *screen;
	bool raw;
	char *text;		/* each run of blanks and borders is one space */
	struct part parts[ROWS];
	struct part *end;	/* one past the last part in use */

	/* Where typing would show: at the cursor, or a drawn one. NULL if nowhere. */
	const struct part *input;
	int column;
	const char *caret;	/* the same place, in @text */
	bool drawn_caret;

	struct span prompt;	/* the nearest line with letters, from there up */
	struct span old;	/* the last question's line with its answer, if it still stands */
	struct mark marks[MAX_MARKS];
	int mark_count;
	struct memory last;
};

/* question.c */
void open_question(struct question *question, struct screen *screen);
/* While an answer is being given, its question goes on whether or not it is drawn again. */
void read_question(struct question *question, bool raw, bool giving);
/* Call this before each key, so that what is drawn after it can be told apart. */
void remember_question(struct question *question, const char *answer, bool echoed);
/* The cells of a row, with a space for a blank one. Returns the end. */
char *copy_cells(char *to, const struct row *row, int from, int until);
/* As it stands on the screen, in a new allocation. */
char *show_question(const struct question *question);
bool has_new_words(const struct part *part);
uint64_t digest_words(const struct question *question);
/*
 * The end of the last match of @cue, or NULL. Text that is left from an earlier question does
 * not match. @matched_before says whether the previous question had this cue.
 */
const char *find_cue(const struct question *question, const char *cue, bool matched_before);

/* marks.c */
void find_marks(struct question *question);
/* The column of a cursor that a program drew in @part, or -1. */
int find_drawn_caret(const struct screen *screen, const struct part *part);
bool is_under_cursor(const struct question *question, const struct mark *mark);
bool is_marked(const struct question *question, const char *label);
uint64_t digest_marks(const struct question *question);

/* signs.c */
enum sign judge_sign(const struct question *question, const char *cue_end);
bool offers_yes_or_no(struct span span);
bool asks_for_enter(struct span span);
bool names_a_secret(struct span span);
bool asks_for_secret(const struct question *question);
/* For a prompt that has shown nothing of a key. */
bool may_hide_typing(const struct question *question);
bool has_own_prompt(const struct question *question);
bool is_asked_for(const struct question *question, const char *cue_end);
bool is_on_prompt(const struct question *question, const char *cue_end);
/* Whether arrows come first: a program that wants one key would take them for its answer. */
bool shows_choices(const struct question *question, const char *answer);
/* The key that takes a pager on, or NULL if this is none. */
const char *pager_key(const struct question *question);

#endif
