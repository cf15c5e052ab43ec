// SPDX-License-Identifier: GPL-2.0-only
/* Builds a view: finds the new rows and the caret, and removes the echo of the last answer. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/cli.h"
#include "view.h"

void open_view(struct view *view, const struct screen *screen)
{
	view->screen = screen;
	view->text = allocated(calloc(ROWS * (screen->room + 1) * CELL_BYTES + 2, 1));
}

static char *add_cells(char *end, const char *start, const struct row *row, int from, int until)
{
	char cells[ROW_BYTES];
	struct span text = { cells, copy_cells(cells, row, from, until) };

	return collapse_blanks(end, start, text);
}

/* Some programs wrap a long line themselves, at the last column. */
static bool continues_below(const struct screen *screen, const struct row *row)
{
	return row->wrapped ||
	       (row->used >= screen->columns && !is_blank(row->cells[screen->columns - 1].text));
}

/* Whether text was only added to the line that took the last key. */
static bool was_extended(const struct row *row, const struct last_key *last)
{
	return row == last->input_row && row->dirty && row->dirty_from >= last->column;
}

/* A line editor may take over the keypad as a dialog does, but it asks on a new row each time. */
static bool draws_in_place(const struct view *view, const struct last_key *last)
{
	const struct screen *screen = view->screen;
	const struct row *current = screen->page.rows[screen->cursor.row], *old = last->input_row;

	if (!view->full_screen)
		return current == last->cursor_row && !was_extended(current, last);
	return screen->alternate || !old || current->tag || has_border(old, 0, old->used);
}

/* A tagged row was in view at the last key. It is kept if the program draws only what differs. */
static void gather_rows(struct view *view, const struct last_key *last, bool answering)
{
	const struct screen *screen = view->screen;
	struct row *current = screen->page.rows[screen->cursor.row];
	bool keep = answering || (view->raw && draws_in_place(view, last));

	view->end = view->rows;
	for (int number = 0; number < ROWS; number++) {
		struct row *row = screen->page.rows[number];

		/* What lies outside the rows that scroll is a status line, such as apt's. */
		if (row == current ||
		    (row->used && (row->dirty || (keep && row->tag)) &&
		     (view->full_screen || (number >= screen->top && number <= screen->bottom))))
			*view->end++ = (struct view_row){ .row = row, .number = number };
	}
}

static void find_input(struct view *view)
{
	const struct screen *screen = view->screen;
	bool cursor_unused = view->hidden_cursor && view->raw;

	view->input = NULL;
	view->drawn_caret = false;
	for (const struct view_row *at = view->rows; at < view->end; at++) {
		int column = -1;

		if (cursor_unused && !view->mark_count)
			column = find_drawn_caret(screen, at->row);
		if (column >= 0) {
			view->input = at;
			view->column = column;
			view->drawn_caret = true;
		} else if (at->number == screen->cursor.row && !view->drawn_caret &&
			   (!cursor_unused || view->full_screen ||
			    (!view->mark_count && at->row->used))) {
			view->input = at;
			view->column = screen->cursor.column;
		}
	}
	view->placed_caret = view->input && screen->placed && view->column && !cursor_unused;
	view->highlighted_caret = view->input && view->column < view->input->row->used &&
			     view->input->row->cells[view->column].attr;
}

/*
 * Fills in the view's text and lines. If the line that took the last key has been extended, this
 * returns where its old text ends, and otherwise NULL.
 */
static const char *write_text(struct view *view, const struct last_key *last)
{
	char *end = stpcpy(view->text, " ");
	const char *old = NULL;
	struct span *line = view->lines;

	line->start = end;
	view->typed = (struct span){ end, end };
	for (struct view_row *at = view->rows; at < view->end; at++) {
		int caret = at == view->input ? view->column : 0;
		int split = was_extended(at->row, last) ? last->column : 0;

		end = add_cells(end, view->text, at->row, 0, split);
		if (split)
			old = end;
		end = add_cells(end, view->text, at->row, split, caret);
		if (at == view->input)
			view->typed = (struct span){ line->start, end };
		end = add_cells(end, view->text, at->row, MAX(split, caret), at->row->used);
		at->line = line - view->lines;
		line->end = end;
		if (at + 1 == view->end || continues_below(view->screen, at->row))
			continue;
		end = collapse_blanks(end, view->text, span_of(" "));
		line++;
		line->start = end;
	}
	view->line_count = line + 1 - view->lines;
	return old;
}

/* If @line ends in @word as a whole word, this removes it and returns true. */
static bool cut_word(struct span *line, const char *word)
{
	size_t size = MIN(strlen(word), (size_t)(line->end - line->start));
	const char *start = line->end - size;

	if (!equals((struct span){ start, line->end }, word))
		return false;
	if (start > line->start && start[-1] != ' ')
		return false;
	line->end = start;
	return true;
}

/* Does the same for the last answer, which the command may have echoed as "yes" for "y". */
static bool cut_answer(struct span *line, const struct last_key *last)
{
	*line = trim(*line);
	if (!last->answer || !*last->answer)
		return false;
	return cut_word(line, last->answer) || cut_word(line, spell_out(last->answer));
}

static bool is_echo(struct span line, const struct last_key *last)
{
	return cut_answer(&line, last) && hash_subject(line, YES_OR_NO) == last->subject;
}

static void erase_until(struct view *view, struct span *line, const char *end)
{
	memset(view->text + (line->start - view->text), ' ', end - line->start);
	if (view->typed.start == line->start)
		view->typed.start = MIN(end, view->typed.end);
	line->start = end;
}

/* The last question's line goes on with the echo of its answer, or with the next question. */
static void erase_old_text(struct view *view, const char *old, const struct last_key *last)
{
	struct span *line = view->lines, rest;
	const char *echo = last->answer, *end = old;

	while (line->end < old)
		line++;
	for (; echo < last->answer + last->echoed; echo++) {
		while (end < line->end && *end == ' ')
			end++;
		if (end < line->end && *end == *echo)
			end++;
	}
	rest = (struct span){ end, line->end };
	if (cut_answer(&rest, last) && rest.start == rest.end)
		end = line->end;
	/* If nothing follows and the cursor is still there, the same question stands. */
	if (!view->input || line != &view->lines[view->input->line] ||
	    has_letters((struct span){ end, line->end }))
		erase_until(view, line, end);
	else
		view->stale = trim((struct span){ end, line->end }).start == line->end;
}

/* Whether @line is the last question again, and the line @below has nothing but its answer. */
static bool is_two_line_echo(struct span line, struct span below, const struct last_key *last)
{
	struct span both = { line.start, below.end };

	return cut_answer(&below, last) && below.start == below.end && is_echo(both, last);
}

/* Erases each line above the prompt that only repeats the last question with its answer. */
static void erase_echoes(struct view *view, const struct last_key *last)
{
	int limit = view->input ? view->input->line : view->line_count;

	if (view->mark_count)
		limit = MIN(limit, view->marks->first_item->line);
	for (int i = 0; i < limit; i++) {
		struct span *line = &view->lines[i];

		if (is_echo(*line, last) ||
		    (i + 1 < limit && is_two_line_echo(*line, view->lines[i + 1], last)))
			erase_until(view, line, line->end);
	}
}

void read_view(struct view *view, const struct last_key *last, bool raw, bool answering)
{
	const char *old;

	view->raw = raw;
	view->full_screen = raw && is_full_screen(view->screen);
	view->hidden_cursor = view->screen->hidden_cursor;
	view->mark_count = 0;
	gather_rows(view, last, answering);
	if (raw)
		find_marks(view);
	find_input(view);
	old = write_text(view, answering ? &(struct last_key){} : last);
	view->stale = true;
	for (const struct view_row *at = view->rows; at < view->end; at++)
		if (at->row->dirty)
			view->stale = false;
	if (old)
		erase_old_text(view, old, last);
	if (!answering && !view->full_screen)
		erase_echoes(view, last);

	view->changed = false;
	view->framed = false;
	for (const struct view_row *at = view->rows; at < view->end; at++) {
		if (at->row->dirty && has_letters(view->lines[at->line]))
			view->changed = true;
		if (view->full_screen && has_border(at->row, 0, at->row->used))
			view->framed = true;
	}
}

void note_key(struct screen *screen, const struct view *view, struct last_key *last)
{
	mark_screen_clean(screen);
	/* Tag each row with a hash of its words. The low bit tells it from an untagged row. */
	for (const struct view_row *at = view->rows; at < view->end; at++)
		if (view->lines[at->line].start < view->lines[at->line].end)
			at->row->tag = hash_subject(view->lines[at->line], YES_OR_NO) | 1;
	last->input_row = view->input ? view->input->row : NULL;
	last->column = view->column;
	last->cursor_row = screen->page.rows[screen->cursor.row];
}

char *read_lost_row(char *to, const struct screen *screen, const struct row *row,
		    const struct last_key *last)
{
	char *end = add_cells(to, to, row, 0, row->used);
	struct span line = { to, end };

	if (is_echo(line, last) || (row->tag && row->tag == (hash_subject(line, YES_OR_NO) | 1)))
		end = to;
	return collapse_blanks(end, to, span_of(continues_below(screen, row) ? "" : " "));
}

uint64_t hash_words(const struct view *view)
{
	return hash_text(0, span_of(view->text), is_alphanumeric);
}
