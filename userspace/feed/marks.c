// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the selected choice of a menu, a toggle or a dialog, which is called its mark. Also finds
 * the caret of a program that hides the terminal's cursor and draws its own.
 */
#include <string.h>
#include <sys/param.h>

#include "view.h"

#define POINTERS	"❯>»›‣▸▶►→➜➤"
#define FULL_BULLETS	"●◉"
#define EMPTY_BULLETS	"○◯"
#define CHECK_BOXES	FULL_BULLETS EMPTY_BULLETS "◻◼□■☐☑☒✔✓⬡⬢"
#define TICKS		"xX*•✓✔"
#define SCROLL_SIGNS	"↑↓"
#define BLOCK		"█"

static const char *text_at(const struct row *row, int column)
{
	return column >= 0 && column < row->used ? row->cells[column].text : "";
}

static bool is_blank_at(const struct row *row, int column)
{
	return *text_at(row, column) != WIDE_TAIL && is_blank(text_at(row, column));
}

static int skip_blanks(const struct row *row, int column)
{
	while (column < row->used && is_blank_at(row, column))
		column++;
	return column;
}

/* Whether a check box starts here. It is either one symbol, or three cells such as [x] or ( ). */
static bool has_box_at(const struct row *row, int column)
{
	return is_one_of(text_at(row, column), CHECK_BOXES) ||
	       (is_one_of(text_at(row, column), "[(") &&
		is_one_of(text_at(row, column + 2), "])") &&
		(is_blank_at(row, column + 1) || is_one_of(text_at(row, column + 1), TICKS)));
}

static void add_mark(struct view *view, const struct view_row *at, int from, int to,
		     bool pointed)
{
	const struct cursor *cursor = &view->screen->cursor;
	struct mark *mark = &view->marks[view->mark_count];
	char cells[ROW_BYTES];
	struct span label = trim((struct span){ cells, copy_cells(cells, at->row, from, to) });
	int first = skip_blanks(at->row, 0);

	if (view->mark_count == MAX_MARKS || !has_alphanumerics(label))
		return;
	*mark = (struct mark){ .row = at, .from = from, .to = to, .pointed = pointed,
			       .listed = pointed };
	mark->boxed = has_box_at(at->row, skip_blanks(at->row, from)) ||
		      (!pointed && first < from && has_box_at(at->row, first));
	if (strchr("<[", *label.start) && strchr(">]", label.end[-1]) && !mark->boxed) {
		if (*label.start == '<')
			mark->listed = true;
		label = trim((struct span){ label.start + 1, label.end - 1 });
	}
	memcpy(mark->label, label.start, MIN(label.end - label.start, LABEL_MAX - 1));
	/* A text field is highlighted too, but its cursor is past the text or among underscores. */
	mark->under_cursor = at->number == cursor->row && cursor->column >= from &&
			     cursor->column < to && !strstr(mark->label, "__") &&
			     is_alphanumeric(at->row->cells[cursor->column].text);
	view->mark_count++;
}

/* Whether the row has nothing before @column but signs of a list, and then some text. */
static bool starts_item(const struct row *row, int column)
{
	for (int before = 0; before < column; before++)
		if (!is_blank_at(row, before) && !is_one_of(text_at(row, before), SCROLL_SIGNS))
			return false;
	return skip_blanks(row, column) <= column + 1 && column < row->used;
}

/* Whether another item starts in the same @column, at most @reach rows above or below. */
static bool has_sibling(const struct view *view, const struct view_row *at, int column,
			int reach)
{
	for (int step = -reach; step <= reach; step++)
		if (step && step >= view->rows - at && step < view->end - at &&
		    at[step].number == at->number + step && starts_item(at[step].row, column))
			return true;
	return false;
}

/* A bullet marks a choice only beside empty ones: logs have bullets too. */
static void find_bullet(struct view *view, const struct view_row *at)
{
	const struct row *row = at->row;

	for (int column = 0; column < row->used; column++) {
		int end = column + 1;

		if (!is_one_of(text_at(row, column), FULL_BULLETS))
			continue;
		while (end < row->used && !is_one_of(text_at(row, end), EMPTY_BULLETS))
			end++;
		/* Past the " / " between the two sides of a toggle. */
		if (end < row->used && *text_at(row, end - 2) == '/')
			end -= 2;
		add_mark(view, at, column + 1, end, true);
		return;
	}
}

static void find_pointer(struct view *view, const struct view_row *at)
{
	int pointer = skip_blanks(at->row, 0), label = skip_blanks(at->row, pointer + 1);

	/* Logs have bullets too, and a description may stand between two items. */
	if (is_one_of(text_at(at->row, pointer), view->full_screen ? POINTERS "•" : POINTERS) &&
	    has_sibling(view, at, label, 3) && find_drawn_caret(view->screen, at->row) < 0)
		add_mark(view, at, label, at->row->used, true);
}

bool has_border(const struct row *row, int from, int to)
{
	for (int column = from; column < to; column++)
		if (*text_at(row, column) & 0x80 && is_blank_at(row, column))
			return true;
	return false;
}

/* One highlighted cell, in place of the terminal's own cursor. In a dialog it may be a shadow. */
static bool is_caret(const struct screen *screen, const struct row *row, int column)
{
	int attr = row->cells[column].attr;

	return screen->hidden_cursor && (attr & REVERSE || (attr && !is_full_screen(screen))) &&
	       (!column || row->cells[column - 1].attr != attr) &&
	       (column + 1 == row->used || row->cells[column + 1].attr != attr);
}

bool has_words(const struct row *row, int from, int to)
{
	while (from < to && !is_alphanumeric(text_at(row, from)))
		from++;
	return from < to;
}

/* Whether the row takes typing, so that what stands above it is no longer to be chosen from. */
static bool is_open_prompt(const struct view *view, const struct view_row *at)
{
	const struct screen *screen = view->screen;
	char cells[ROW_BYTES];

	if (find_drawn_caret(screen, at->row) >= 0)
		return true;
	copy_cells(cells, at->row, 0, at->row->used);
	return at->number == screen->cursor.row && screen->cursor.column &&
	       !is_full_screen(screen) && (strstr(cells, "? ") || strstr(cells, ": "));
}

/* Banners, badges and title bars have a colour too, but no other choice beside them. */
static bool is_a_choice(const struct view *view, struct mark *mark)
{
	const struct row *row = mark->row->row;
	int label = skip_blanks(row, mark->from);
	bool asked = has_words(row, 0, mark->from);

	for (const struct view_row *at = view->rows; at < view->end; at++) {
		if (at > mark->row && is_open_prompt(view, at))
			return false;
		if (at < mark->row && has_words(at->row, 0, at->row->used))
			asked = true;
	}
	if (has_sibling(view, mark->row, label, 1))
		mark->listed = true;
	return mark->listed || mark->under_cursor ||
	       (asked && (has_words(row, 0, mark->from) || has_words(row, mark->to, row->used)));
}

static void add_highlighted(struct view *view, const struct view_row *at, int from, int to)
{
	int count = view->mark_count;

	add_mark(view, at, from, to, false);
	if (view->mark_count > count && !is_a_choice(view, &view->marks[count]))
		view->mark_count = count;
}

/* Adds each highlighted run of cells, unless it is the dialog's box or the backdrop behind that. */
static void find_highlights(struct view *view, const struct view_row *at)
{
	const struct cell *cells = at->row->cells;
	int used = at->row->used, backdrop = 0;

	for (int from = 0, to; from < used; from = to) {
		for (to = from; to < used && cells[to].attr == cells[from].attr;)
			to++;
		if (has_border(at->row, from, to))
			backdrop = cells[from].attr;
		else if (cells[from].attr && cells[from].attr != backdrop &&
			 to - from < view->screen->columns &&
			 !is_caret(view->screen, at->row, from))
			add_highlighted(view, at, from, to);
	}
}

/* On a monochrome screen, only the cursor shows which button is selected. */
static void find_button_at_cursor(struct view *view, const struct view_row *at)
{
	int from = view->screen->cursor.column, to = from;

	if (!is_letter(text_at(at->row, from)))
		return;
	while (from && is_blank_at(at->row, from - 1))
		from--;
	while (to < at->row->used && !is_one_of(text_at(at->row, to), ">]"))
		to++;
	if (is_one_of(text_at(at->row, from - 1), "<[") && to < at->row->used)
		add_mark(view, at, from, to, false);
}

static bool has_empty_bullet(const struct view *view)
{
	for (const struct view_row *at = view->rows; at < view->end; at++)
		for (int column = 0; column < at->row->used; column++)
			if (is_one_of(text_at(at->row, column), EMPTY_BULLETS))
				return true;
	return false;
}

/* The items above a mark start in its column, or with an empty bullet. */
static const struct view_row *find_first_item(const struct view *view, const struct mark *mark)
{
	const struct view_row *at = mark->row;
	int label = skip_blanks(at->row, mark->from);

	while (at > view->rows && label &&
	       (starts_item(at[-1].row, label) || has_box_at(at[-1].row, label - 2)))
		at--;
	return at;
}

/* The kinds of mark are tried from the most reliable to the least, until one is found. */
void find_marks(struct view *view)
{
	const struct view_row *at;

	for (at = view->rows; at < view->end; at++)
		find_pointer(view, at);
	if (!view->mark_count && has_empty_bullet(view))
		for (at = view->rows; at < view->end; at++)
			find_bullet(view, at);
	if (!view->mark_count)
		for (at = view->rows; at < view->end; at++)
			find_highlights(view, at);
	for (at = view->rows; at < view->end; at++)
		if (!view->mark_count && at->number == view->screen->cursor.row)
			find_button_at_cursor(view, at);
	for (struct mark *mark = view->marks; mark < view->marks + view->mark_count; mark++)
		mark->first_item = find_first_item(view, mark);
}

int find_drawn_caret(const struct screen *screen, const struct row *row)
{
	for (int column = row->used - 1; column >= 0; column--) {
		if (is_caret(screen, row, column))
			return column;
		if (!is_one_of(text_at(row, column), BLOCK))
			continue;
		/* A progress bar has several blocks, or text after them. */
		if (is_one_of(text_at(row, column - 1), BLOCK) ||
		    skip_blanks(row, column + 1) != row->used)
			return -1;
		return column;
	}
	return -1;
}

bool is_marked(const struct view *view, const char *label)
{
	for (int i = 0; i < view->mark_count; i++)
		if (equals(span_of(view->marks[i].label), label))
			return true;
	return false;
}

uint64_t hash_marks(const struct view *view)
{
	uint64_t hash = 0;

	for (int i = 0; i < view->mark_count; i++)
		hash = hash_text(hash + view->marks[i].row->line + 1, span_of(view->marks[i].label),
				 NULL);
	return hash;
}
