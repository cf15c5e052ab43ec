/* SPDX-License-Identifier: GPL-2.0-only */
/* A view is a copy of the text that has appeared on the screen since the last key. */
#ifndef VIEW_H
#define VIEW_H

#include "term/screen.h"
#include "text.h"

#define MAX_MARKS	8
#define LABEL_MAX	256

struct view_row {
	struct row *row;
	int number;		/* its position on the screen */
	int line;		/* the index of the view's line that it belongs to */
};

/* A choice that appears to be selected, because it has a pointer or a highlight. */
struct mark {
	char label[LABEL_MAX];
	const struct view_row *row;
	const struct view_row *first_item;	/* the top of the list that it is in */
	int from, to;		/* its first column, and the one after its last */
	bool pointed;		/* a pointer or a bullet precedes it; otherwise it is highlighted */
	bool listed;		/* it has a neighbour that is certainly another choice */
	bool boxed;		/* it is in a check list, where Enter does not tick it */
	bool under_cursor;
};

/* The state at the last key, which is needed to tell that key's echo from new text. */
struct last_key {
	const struct row *input_row, *cursor_row;
	int column;		/* the position of the caret in @input_row */
	uint64_t subject;	/* hash_subject() of the question's title */
	const char *answer;
	size_t echoed;		/* how many bytes of @answer the terminal itself echoed */
};

struct view {
	const struct screen *screen;
	bool raw, full_screen, hidden_cursor;
	bool framed;		/* it is full-screen, and has box-drawing characters */
	bool changed;		/* some of its words were drawn after the last key */
	bool stale;		/* nothing was drawn after the last key, except its echo */
	char *text;		/* all the lines, with a space for each run of blanks and borders */
	struct span lines[ROWS];	/* wrapped rows are joined, and an echo is left empty */
	int line_count;
	struct view_row rows[ROWS], *end;

	/* The caret is where typing would appear: the cursor, or one that the program draws. */
	const struct view_row *input;	/* the caret's row, or NULL if there is no caret */
	int column;		/* the caret's column */
	struct span typed;	/* the caret's line, up to the caret */
	bool drawn_caret;	/* the program draws it, and hides the real cursor */
	bool placed_caret;	/* an escape sequence moved it there, as line editors do */
	bool highlighted_caret;	/* its cell is highlighted */

	struct mark marks[MAX_MARKS];
	int mark_count;
};

/* view.c */
void open_view(struct view *view, const struct screen *screen);
/* While @answering, the question stays in view even though it is not drawn again. */
void read_view(struct view *view, const struct last_key *last, bool raw, bool answering);
/* Call this before each key. It marks the screen as seen, and stores the positions in @last. */
void note_key(struct screen *screen, const struct view *view, struct last_key *last);
/* Copies a row's text to @to, unless it only repeats the last question. Returns the end. */
char *read_lost_row(char *to, const struct screen *screen, const struct row *row,
		    const struct last_key *last);
uint64_t hash_words(const struct view *view);

/* marks.c */
void find_marks(struct view *view);
/* Returns the column of a caret that a program drew in @row, or -1. */
int find_drawn_caret(const struct screen *screen, const struct row *row);
bool has_border(const struct row *row, int from, int to);
bool has_words(const struct row *row, int from, int to);
bool is_marked(const struct view *view, const char *label);
uint64_t hash_marks(const struct view *view);

#endif
