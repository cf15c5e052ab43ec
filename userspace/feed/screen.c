// SPDX-License-Identifier: GPL-2.0-only
/* The grid of cells, and what can be done to it. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/cli.h"
#include "screen.h"

static struct row **make_rows(int columns)
{
	struct cell *cells = calloc(ROWS * columns, sizeof(*cells));
	struct row *rows = calloc(ROWS, sizeof(*rows));
	struct row **order = calloc(ROWS, sizeof(*order));

	if (!cells || !rows || !order)
		fail(errno, "cannot store the screen");
	for (int i = 0; i < ROWS; i++) {
		rows[i].cells = cells + i * columns;
		order[i] = &rows[i];
	}
	return order;
}

void open_screen(struct screen *screen, int columns, bool newline_returns)
{
	*screen = (struct screen){ .columns = columns, .room = columns, .bottom = ROWS - 1,
				   .newline_returns = newline_returns };
	screen->rows = make_rows(columns);
	screen->other_rows = make_rows(columns);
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

static void blank(const struct screen *screen, struct row *row, int from, int to)
{
	struct cell space = { .shade = screen->cursor.shade & BACKGROUND };

	if (to == screen->columns) {
		row->wrapped = false;
		to = MAX(to, row->used);
	}
	if (space.shade)
		row->used = MAX(row->used, to);
	for (int column = from; column < MIN(to, row->used); column++)
		row->cells[column] = space;
	if (!space.shade && to >= row->used)
		row->used = MIN(row->used, from);
	row->written = true;
}

static void renew(const struct screen *screen, struct row *row)
{
	blank(screen, row, 0, screen->columns);
	free(row->was);
	*row = (struct row){ .cells = row->cells, .used = row->used };
}

void erase_cells(struct screen *screen, int row, int from, int to)
{
	blank(screen, screen->rows[row], from, MIN(to, screen->columns));
}

void clear_screen(struct screen *screen)
{
	for (int row = 0; row < ROWS; row++)
		renew(screen, screen->rows[row]);
}

void use_alternate(struct screen *screen, bool alternate)
{
	struct row **shown = screen->rows;

	if (screen->alternate == alternate)
		return;
	screen->alternate = alternate;
	screen->rows = screen->other_rows;
	screen->other_rows = shown;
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
	struct row **rows = screen->rows + top, *spare[ROWS];
	bool up = count > 0;

	if (top < screen->top || top > screen->bottom)
		return;
	memcpy(spare, up ? rows : rows + kept, lost * sizeof(*rows));
	memmove(up ? rows : rows + lost, up ? rows + lost : rows, kept * sizeof(*rows));
	memcpy(up ? rows + kept : rows, spare, lost * sizeof(*rows));
	while (lost--)
		renew(screen, spare[lost]);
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
	struct row *row = screen->rows[screen->cursor.row];
	struct cell *cells = row->cells + from;
	int gap = MIN(abs(count), room);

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
	struct cell *first = screen->rows[screen->cursor.row]->cells;
	struct cell *cell = first + screen->cursor.column;
	size_t size;

	if (cell-- == first)
		return;
	if (*cell->text == WIDE_TAIL && cell > first)
		cell--;
	size = strlen(cell->text);
	if ((unsigned char)*cell->text >= ' ' && size + strlen(text) < CELL_BYTES)
		memcpy(cell->text + size, text, strlen(text));
}

void put_character(struct screen *screen, const char *text, int width)
{
	struct cursor *cursor = &screen->cursor;
	struct cell *cell;
	struct row *row;

	if (!width) {
		add_accent(screen, text);
		return;
	}
	if (cursor->column + width > screen->columns && screen->no_wrap) {
		cursor->column = screen->columns - width;
	} else if (cursor->column + width > screen->columns) {
		screen->rows[cursor->row]->wrapped = true;
		next_row(screen);
		cursor->column = 0;
	}
	if (screen->inserting)
		shift_cells(screen, width);

	row = screen->rows[cursor->row];
	cell = row->cells + cursor->column;
	*cell = (struct cell){ .shade = cursor->shade };
	memcpy(cell->text, text, strlen(text));
	if (width == 2)
		cell[1] = (struct cell){ { WIDE_TAIL }, cursor->shade };
	cursor->column += width;
	row->used = MAX(row->used, cursor->column);
	row->written = true;
}
