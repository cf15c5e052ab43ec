// SPDX-License-Identifier: GPL-2.0-only
/* The grid of cells, and what can be done to it. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/cli.h"
#include "screen.h"

static struct page make_page(int columns)
{
	struct cell *cells = allocated(calloc(ROWS * columns, sizeof(*cells)));
	struct row *rows = allocated(calloc(ROWS, sizeof(*rows)));
	struct row **room = allocated(calloc(2 * ROWS, sizeof(*room)));

	for (int i = 0; i < ROWS; i++) {
		rows[i].cells = cells + i * columns;
		room[i] = &rows[i];
	}
	return (struct page){ room, room };
}

void open_screen(struct screen *screen, int columns, bool newline_returns)
{
	*screen = (struct screen){ .page = make_page(columns), .other_page = make_page(columns),
				   .columns = columns, .room = columns, .bottom = ROWS - 1,
				   .newline_returns = newline_returns };
}

/* What stands past a narrower width stays there, until its row is erased. */
void set_width(struct screen *screen, int columns)
{
	if (columns >= 2 && columns <= screen->room)
		screen->columns = columns;
}

/* dialog draws on the usual screen, but like all of curses it takes over the keypad. */
bool is_full_screen(const struct screen *screen)
{
	return screen->alternate || screen->keypad;
}

void mark_screen_clean(struct screen *screen)
{
	for (int i = 0; i < ROWS; i++) {
		screen->page.rows[i]->dirty = false;
		screen->page.rows[i]->unsaved_to = 0;
		screen->page.rows[i]->tag = 0;
	}
	for (int i = 0; screen->alternate && i < ROWS; i++)
		screen->other_page.rows[i]->dirty = false;
}

char *copy_cells(char *to, const struct row *row, int from, int until)
{
	for (const struct cell *cell = row->cells + from; cell < row->cells + until; cell++)
		if (cell->text[1])
			to = stpcpy(to, cell->text);
		else if (*cell->text != WIDE_TAIL)
			*to++ = *cell->text ?: ' ';
	*to = '\0';
	return to;
}

/* Reports the row's new text to on_loss(), before that text is lost. */
static void save(const struct screen *screen, struct row *row)
{
	if (row->unsaved_to && screen->on_loss)
		screen->on_loss(row, screen->owner);
	row->unsaved_to = 0;
}

static void mark_dirty(struct row *row, int column)
{
	row->dirty_from = row->dirty ? MIN(row->dirty_from, column) : column;
	row->dirty = true;
}

static void blank(const struct screen *screen, struct row *row, int from, int to)
{
	uint16_t attr = screen->cursor.attr & BACKGROUND;

	if (from < row->used)
		save(screen, row);
	if (to == screen->columns) {
		row->wrapped = false;
		to = MAX(to, row->used);
	}
	if (from < MIN(to, row->used))
		memset(row->cells + from, 0, (MIN(to, row->used) - from) * sizeof(struct cell));
	for (int column = from; attr && column < to; column++)
		row->cells[column].attr = attr;
	if (attr)
		row->used = MAX(row->used, to);
	else if (to >= row->used)
		row->used = MIN(row->used, from);
	mark_dirty(row, from);
}

static void reset_row(const struct screen *screen, struct row *row)
{
	blank(screen, row, 0, screen->columns);
	*row = (struct row){ .cells = row->cells, .used = row->used };
}

void erase_cells(struct screen *screen, int row, int from, int to)
{
	blank(screen, screen->page.rows[row], from, MIN(to, screen->columns));
}

void clear_screen(struct screen *screen)
{
	for (int row = 0; row < ROWS; row++)
		reset_row(screen, screen->page.rows[row]);
}

void use_alternate(struct screen *screen, bool alternate)
{
	struct page shown = screen->page;

	if (screen->alternate == alternate)
		return;
	for (int row = 0; row < ROWS; row++)
		save(screen, shown.rows[row]);
	screen->alternate = alternate;
	screen->page = screen->other_page;
	screen->other_page = shown;
	if (alternate) {
		screen->before_alternate = screen->cursor;
		clear_screen(screen);
	} else {
		screen->cursor = screen->before_alternate;
	}
}

void move_cursor(struct screen *screen, int row, int column)
{
	screen->cursor.row = MAX(0, MIN(row, ROWS - 1));
	screen->cursor.column = MAX(0, MIN(column, screen->columns - 1));
}

void scroll_rows(struct screen *screen, int top, int count)
{
	int height = screen->bottom - top + 1, lost = MIN(abs(count), height), kept = height - lost;
	struct page *page = &screen->page;
	struct row **rows = page->rows + top, *spare[ROWS];
	bool up = count > 0;

	if (top < screen->top || top > screen->bottom)
		return;
	for (int i = 0; i < lost; i++) {
		spare[i] = rows[up ? i : kept + i];
		reset_row(screen, spare[i]);
	}
	/* If the whole screen scrolls up, slide the window, and rewind it only at its end. */
	if (up && height == ROWS && rows + lost <= page->room + ROWS)
		page->rows += lost;
	else if (up && height == ROWS)
		page->rows = memmove(page->room, rows + lost, kept * sizeof(*rows));
	else if (up)
		memmove(rows, rows + lost, kept * sizeof(*rows));
	else
		memmove(rows + lost, rows, kept * sizeof(*rows));
	memcpy(page->rows + top + (up ? kept : 0), spare, lost * sizeof(*rows));
}

void next_row(struct screen *screen)
{
	if (screen->cursor.row == screen->bottom)
		scroll_rows(screen, screen->top, 1);
	else if (screen->cursor.row < ROWS - 1)
		screen->cursor.row++;
}

void shift_cells(struct screen *screen, int count)
{
	int from = MIN(screen->cursor.column, screen->columns - 1), room = screen->columns - from;
	struct row *row = screen->page.rows[screen->cursor.row];
	struct cell *cells = row->cells + from;
	int gap = MIN(abs(count), room);

	save(screen, row);
	mark_dirty(row, from);
	if (count > 0) {
		memmove(cells + gap, cells, (room - gap) * sizeof(*cells));
		row->used = MAX(row->used, MIN(row->used + gap, screen->columns));
		blank(screen, row, from, from + gap);
	} else {
		memmove(cells, cells + gap, (room - gap) * sizeof(*cells));
		blank(screen, row, screen->columns - gap, screen->columns);
	}
}

/* Accents past the room in a cell are dropped. */
static void add_accent(struct screen *screen, const char *text)
{
	struct cell *first = screen->page.rows[screen->cursor.row]->cells;
	struct cell *cell = first + screen->cursor.column;
	size_t size;

	if (cell == first)
		return;
	cell--;
	if (*cell->text == WIDE_TAIL && cell > first)
		cell--;
	size = strlen(cell->text);
	if ((unsigned char)*cell->text >= ' ' && size + strlen(text) < CELL_BYTES)
		memcpy(cell->text + size, text, strlen(text));
}

/* Moves the cursor past @width cells of one row, and returns the first for the caller to fill. */
static struct cell *claim_cells(struct screen *screen, int width)
{
	struct cursor *cursor = &screen->cursor;
	struct row *row;

	if (cursor->column + width > screen->columns && screen->no_wrap) {
		cursor->column = screen->columns - width;
	} else if (cursor->column + width > screen->columns) {
		screen->page.rows[cursor->row]->wrapped = true;
		next_row(screen);
		cursor->column = 0;
	}
	if (screen->inserting)
		shift_cells(screen, width);

	row = screen->page.rows[cursor->row];
	if (cursor->column < row->unsaved_to)
		save(screen, row);
	mark_dirty(row, cursor->column);
	cursor->column += width;
	row->used = MAX(row->used, cursor->column);
	row->unsaved_to = cursor->column;
	screen->placed = false;
	return row->cells + cursor->column - width;
}

void put_character(struct screen *screen, const char *text, int width)
{
	struct cell *cell;

	if (!width) {
		add_accent(screen, text);
		return;
	}
	cell = claim_cells(screen, width);
	*cell = (struct cell){ .attr = screen->cursor.attr };
	memcpy(cell->text, text, strlen(text));
	if (width == 2)
		cell[1] = (struct cell){ { WIDE_TAIL }, cell->attr };
}

void put_ascii(struct screen *screen, const char *text, size_t size)
{
	uint16_t attr = screen->cursor.attr;

	for (const char *end = text + size; text < end;) {
		int width = MAX(1, MIN(end - text, screen->columns - screen->cursor.column));
		struct cell *cells = claim_cells(screen, width);

		memset(cells, 0, width * sizeof(*cells));
		for (int i = 0; i < width; i++) {
			cells[i].text[0] = text[i];
			cells[i].attr = attr;
		}
		text += width;
	}
}
