/* SPDX-License-Identifier: GPL-2.0-only */
/* A copy of what the screen has come to show since the last key. */
#ifndef VIEW_H
#define VIEW_H

#include "term/screen.h"
#include "text.h"

#define MAX_MARKS	8
#define LABEL_MAX	256

struct view_row {
	struct row *row;
	int number;		/* on the screen */
	int line;		/* which of the view's it is part of */
};

/* A choice that stands out from the others. */
struct mark {
	char label[LABEL_MAX];
	const struct view_row *row, *first_item;
	int from, to;		/* its columns */
	bool pointed;		/* a sign stands before it; otherwise it has an attr */
	bool listed;		/* it has a neighbour that is surely another choice */
	bool boxed;		/* it is in a check list, which Enter does not tick */
	bool under_cursor;
};

/* How things stood at the last key, so that its echo can be told from new text. */
struct last_key {
	const struct row *input_row, *cursor_row;
	int column;
	uint64_t subject;	/* of the question's first line */
	const char *answer;
	size_t echoed;		/* the bytes of it that the terminal itself showed */
};

struct view {
	const struct screen *screen;
	bool raw, full_screen, hidden_cursor;
	bool framed;		/* it has the lines of a box */
	bool changed;		/* some of its words were drawn since the last key */
	bool stale;		/* nothing was drawn since then, except the key's echo */
	char *text;		/* each run of blanks and borders is one space */
	struct span lines[ROWS];	/* wrapped rows are joined, and an echo is left empty */
	int line_count;
	struct view_row rows[ROWS], *end;

	/* Typing would show here, at the cursor or a drawn one. It is NULL if nowhere. */
	const struct view_row *input;
	int column;
	struct span typed;	/* that line, up to the caret */
	bool drawn_caret, placed_caret, shaded_caret;

	struct mark marks[MAX_MARKS];
	int mark_count;
};

/* view.c */
void open_view(struct view *view, const struct screen *screen);
/* While an answer is being given, its question stays in view though it is not drawn again. */
void read_view(struct view *view, const struct last_key *last, bool raw, bool answering);
/* Call this before each key. It fills in the places of @last. */
void note_key(struct screen *screen, const struct view *view, struct last_key *last);
/* Puts the text of a row in @to, unless it is only the last question again. */
char *read_lost_row(char *to, const struct screen *screen, const struct row *row,
		    const struct last_key *last);
uint64_t digest_words(const struct view *view);

/* marks.c */
void find_marks(struct view *view);
/* The column of a cursor that a program drew in @row, or -1. */
int find_drawn_caret(const struct screen *screen, const struct row *row);
bool has_border(const struct row *row, int from, int to);
bool has_words(const struct row *row, int from, int to);
bool is_marked(const struct view *view, const char *label);
uint64_t digest_marks(const struct view *view);

#endif
