// SPDX-License-Identifier: GPL-2.0-only
/* Finding the marked choice of a menu, a toggle or a dialog, and a cursor that is only drawn. */
#include <string.h>
#include <sys/param.h>

#include "question.h"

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

/* A sign of one cell, or one such as [x] or ( ). */
static bool has_box_at(const struct row *row, int column)
{
	return is_one_of(text_at(row, column), CHECK_BOXES) ||
	       (is_one_of(text_at(row, column), "[(") &&
		is_one_of(text_at(row, column + 2), "])") &&
		(is_blank_at(row, column + 1) || is_one_of(text_at(row, column + 1), TICKS)));
}

static void add_mark(struct question *question, const struct part *part, int from, int to,
		     bool pointed)
{
	struct mark *mark = &question->marks[question->mark_count];
	char cells[MAX_COLUMNS * CELL_BYTES];
	struct span label = trim((struct span){ cells, copy_cells(cells, part->row, from, to) });
	int first = skip_blanks(part->row, 0);

	if (question->mark_count == MAX_MARKS || !digest(0, label, is_alphanumeric))
		return;
	*mark = (struct mark){ .part = part, .from = from, .to = to, .pointed = pointed,
			       .listed = pointed };
	mark->boxed = has_box_at(part->row, skip_blanks(part->row, from)) ||
		      (!pointed && first < from && has_box_at(part->row, first));
	if (strchr("<[", *label.start) && strchr(">]", label.end[-1]) && !mark->boxed) {
		mark->listed |= *label.start == '<';
		label = trim((struct span){ label.start + 1, label.end - 1 });
	}
	memcpy(mark->label, label.start, MIN(label.end - label.start, LABEL_MAX - 1));
	question->mark_count++;
}

/* Whether the row has nothing before @column but signs of a list, and then some text. */
static bool starts_item(const struct row *row, int column)
{
	for (int before = 0; before < column; before++)
		if (!is_blank_at(row, before) && !is_one_of(text_at(row, before), SCROLL_SIGNS))
			return false;
	return skip_blanks(row, column) <= column + 1 && column < row->used;
}

static bool has_sibling(const struct question *question, const struct part *part, int column,
			int reach)
{
	for (int step = -reach; step <= reach; step++)
		if (step && step >= question->parts - part && step < question->end - part &&
		    part[step].number == part->number + step && starts_item(part[step].row, column))
			return true;
	return false;
}

/* A bullet marks a choice only beside empty ones: logs have bullets too. */
static void find_bullet(struct question *question, const struct part *part)
{
	const struct row *row = part->row;

	for (int column = 0; column < row->used; column++) {
		int end = column + 1;

		if (!is_one_of(text_at(row, column), FULL_BULLETS))
			continue;
		while (end < row->used && !is_one_of(text_at(row, end), EMPTY_BULLETS))
			end++;
		/* Past the " / " between the two sides of a toggle. */
		if (end < row->used && *text_at(row, end - 2) == '/')
			end -= 2;
		add_mark(question, part, column + 1, end, true);
		return;
	}
}

static void find_pointer(struct question *question, const struct part *part)
{
	int pointer = skip_blanks(part->row, 0), label = skip_blanks(part->row, pointer + 1);

	/* A description may stand between two items. */
	if (is_one_of(text_at(part->row, pointer), POINTERS) &&
	    has_sibling(question, part, label, 3))
		add_mark(question, part, label, part->row->used, true);
}

static bool has_border(const struct row *row, int from, int to)
{
	for (int column = from; column < to; column++)
		if (*text_at(row, column) & 0x80 && is_blank_at(row, column))
			return true;
	return false;
}

/* One shaded cell, in place of the terminal's own cursor. In a dialog it may be a shadow. */
static bool is_caret(const struct screen *screen, const struct row *row, int column)
{
	int shade = row->cells[column].shade;

	return screen->hidden_cursor && (shade & REVERSE || (shade && !is_full_screen(screen))) &&
	       (!column || row->cells[column - 1].shade != shade) &&
	       (column + 1 == row->used || row->cells[column + 1].shade != shade);
}

static bool has_words(const struct row *row, int from, int to)
{
	while (from < to && !is_alphanumeric(text_at(row, from)))
		from++;
	return from < to;
}

/* Whether the row takes typing, so that what stands above it is no longer to be chosen from. */
static bool is_open_prompt(const struct question *question, const struct part *part)
{
	const struct screen *screen = question->screen;
	char cells[MAX_COLUMNS * CELL_BYTES];

	if (find_drawn_caret(screen, part) >= 0)
		return true;
	copy_cells(cells, part->row, 0, part->row->used);
	return part->number == screen->cursor.row && screen->cursor.column &&
	       !is_full_screen(screen) && (strstr(cells, "? ") || strstr(cells, ": "));
}

/* Banners, badges and title bars have a shade too, but no other choice beside them. */
static bool is_a_choice(const struct question *question, struct mark *mark)
{
	const struct row *row = mark->part->row;
	int label = skip_blanks(row, mark->from);
	bool asked = has_words(row, 0, mark->from);

	for (const struct part *part = question->parts; part < question->end; part++) {
		if (part > mark->part && is_open_prompt(question, part))
			return false;
		asked |= part < mark->part && has_words(part->row, 0, part->row->used);
	}
	mark->listed |= has_sibling(question, mark->part, label, 1);
	return mark->listed || is_under_cursor(question, mark) ||
	       (asked && (has_words(row, 0, mark->from) || has_words(row, mark->to, row->used)));
}

static void add_shaded(struct question *question, const struct part *part, int from, int to)
{
	int count = question->mark_count;

	add_mark(question, part, from, to, false);
	if (question->mark_count > count && !is_a_choice(question, &question->marks[count]))
		question->mark_count = count;
}

/* A run of one shade, unless it is the dialog's box or the wall behind that. */
static void find_shades(struct question *question, const struct part *part)
{
	const struct cell *cells = part->row->cells;
	int used = part->row->used, wall = 0;

	for (int from = 0, to; from < used; from = to) {
		for (to = from; to < used && cells[to].shade == cells[from].shade;)
			to++;
		if (has_border(part->row, from, to))
			wall = cells[from].shade;
		else if (cells[from].shade && cells[from].shade != wall &&
			 to - from < question->screen->columns &&
			 !is_caret(question->screen, part->row, from))
			add_shaded(question, part, from, to);
	}
}

/* A button with no shade, on a screen that has none. */
static void find_button_at_cursor(struct question *question, const struct part *part)
{
	int from = question->screen->cursor.column, to = from;

	if (!is_letter(text_at(part->row, from)))
		return;
	while (from && is_blank_at(part->row, from - 1))
		from--;
	while (to < part->row->used && !is_one_of(text_at(part->row, to), ">]"))
		to++;
	if (is_one_of(text_at(part->row, from - 1), "<[") && to < part->row->used)
		add_mark(question, part, from, to, false);
}

static bool has_empty_bullet(const struct question *question)
{
	for (const struct part *part = question->parts; part < question->end; part++)
		for (int column = 0; column < part->row->used; column++)
			if (is_one_of(text_at(part->row, column), EMPTY_BULLETS))
				return true;
	return false;
}

/* The surest kind of mark that is there decides. */
void find_marks(struct question *question)
{
	void (*const finders[])(struct question *, const struct part *) = {
		find_pointer, has_empty_bullet(question) ? find_bullet : NULL, find_shades,
	};

	for (size_t i = 0; i < 3 && !question->mark_count; i++)
		for (const struct part *part = question->parts; part < question->end; part++)
			if (finders[i])
				finders[i](question, part);
	for (const struct part *part = question->parts; part < question->end; part++)
		if (!question->mark_count && part->number == question->screen->cursor.row)
			find_button_at_cursor(question, part);
}

int find_drawn_caret(const struct screen *screen, const struct part *part)
{
	const struct row *row = part->row;

	for (int column = row->used - 1; column >= 0; column--) {
		if (is_caret(screen, row, column))
			return column;
		/* A progress bar has several blocks, and goes on after them. */
		if (is_one_of(text_at(row, column), BLOCK))
			return skip_blanks(row, column + 1) == row->used &&
			       !is_one_of(text_at(row, column - 1), BLOCK) ? column : -1;
	}
	return -1;
}

/* A field of text has a shade too, but its cursor is past the text, or among underscores. */
bool is_under_cursor(const struct question *question, const struct mark *mark)
{
	const struct cursor *cursor = &question->screen->cursor;

	return mark->part->number == cursor->row && cursor->column >= mark->from &&
	       cursor->column < mark->to && !strstr(mark->label, "__") &&
	       is_alphanumeric(mark->part->row->cells[cursor->column].text);
}

bool is_marked(const struct question *question, const char *label)
{
	for (int i = 0; i < question->mark_count; i++)
		if (equals(span_of(question->marks[i].label), label))
			return true;
	return false;
}

uint64_t digest_marks(const struct question *question)
{
	uint64_t hash = 0;

	for (int i = 0; i < question->mark_count; i++)
		hash = digest(hash, span_of(question->marks[i].label), NULL);
	return hash;
}
