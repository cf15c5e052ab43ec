// SPDX-License-Identifier: GPL-2.0-only
/* Which rows make the question, and which of their text is left over from the last one. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/cli.h"
#include "question.h"

#define ROW_BYTES	(MAX_COLUMNS * CELL_BYTES)

static char *allocate_text(const struct screen *screen)
{
	char *text = malloc(ROWS * (screen->room + 1) * CELL_BYTES + 1);

	if (!text)
		fail(errno, "cannot store the question");
	return text;
}

void open_question(struct question *question, struct screen *screen)
{
	*question = (struct question){ .screen = screen, .text = allocate_text(screen) };
}

char *copy_cells(char *to, const struct row *row, int from, int until)
{
	for (int column = from; column < until; column++)
		if (*row->cells[column].text != WIDE_TAIL)
			to = stpcpy(to, *row->cells[column].text ? row->cells[column].text : " ");
	*to = '\0';
	return to;
}

static char *add_cells(struct question *question, char *end, struct row *row, int from, int until)
{
	char cells[ROW_BYTES];

	return squeeze(end, question->text,
		       (struct span){ cells, copy_cells(cells, row, from, until) });
}

/* Some programs wrap a long line themselves, at the last column. */
static bool runs_on(const struct screen *screen, const struct row *row)
{
	return row->wrapped || !is_blank(row->cells[screen->columns - 1].text);
}

static bool is_in_question(const struct question *question, int number, bool carrying)
{
	const struct screen *screen = question->screen;
	const struct row *row = screen->rows[number];

	/* What lies outside the rows that scroll is a status line, such as apt's. */
	if (!is_full_screen(screen) && (number < screen->top || number > screen->bottom))
		return false;
	return number == screen->cursor.row ||
	       (row->used && (row->written || (carrying && row->asked)));
}

/* The first of the last ten lines, which end at the cursor. */
static int find_last_lines(const struct screen *screen)
{
	int number = screen->cursor.row, lines = !!screen->rows[number]->used;

	while (number && (screen->rows[number - 1]->wrapped || lines++ < QUESTION_LINES))
		number--;
	return number;
}

static void gather_rows(struct question *question, int first, bool carrying)
{
	struct screen *screen = question->screen;
	struct part *part = question->parts;

	for (int number = first; number < ROWS; number++)
		if (is_in_question(question, number, carrying))
			*part++ = (struct part){ .row = screen->rows[number], .number = number };
	question->end = part;
}

static void find_input(struct question *question)
{
	const struct screen *screen = question->screen;
	bool parked = screen->hidden_cursor && question->raw;

	question->input = NULL;
	question->drawn_caret = false;
	for (struct part *part = question->parts; part < question->end; part++) {
		int column = parked && !question->mark_count ? find_drawn_caret(screen, part) : -1;

		if (column >= 0) {
			question->input = part;
			question->column = column;
			question->drawn_caret = true;
		} else if (part->number == screen->cursor.row && !question->drawn_caret &&
			   (!parked || is_full_screen(screen) ||
			    (!question->mark_count && part->row->used))) {
			question->input = part;
			question->column = screen->cursor.column;
		}
	}
}

static void write_text(struct question *question)
{
	struct part *line = question->parts, *last = question->end - 1;
	char *end = squeeze(question->text, question->text, span_of(" "));

	for (struct part *part = line; part <= last; part++) {
		int split = part == question->input ? question->column : 0;

		part->text.start = end;
		end = add_cells(question, end, part->row, 0, split);
		if (part == question->input)
			question->caret = end;
		end = add_cells(question, end, part->row, split, part->row->used);
		part->text.end = end;
		if (part < last && runs_on(question->screen, part->row))
			continue;
		for (const char *start = line->text.start; line <= part; line++)
			line->line = (struct span){ start, end };
		end = squeeze(end, question->text, span_of(" "));
	}
	if (!question->input)
		question->caret = end;
}

static void find_prompt(struct question *question)
{
	int lowest = question->input ? question->input->number : question->screen->cursor.row;

	question->prompt = (struct span){ question->text, question->text };
	for (struct part *part = question->parts; part < question->end; part++)
		if (part->number <= lowest && has_letters(part->line))
			question->prompt = part->line;
}

/* Steps over @text at @at, whatever the spaces in either. NULL if it is not there. */
static const char *skip_text(const char *at, const char *text)
{
	for (; *text; text += character_size(text)) {
		if (is_blank(text))
			continue;
		at += *at == ' ';
		if (strncmp(at, text, character_size(text)))
			return NULL;
		at += character_size(text);
	}
	return at;
}

/* The last answer's line may be written to again: by the echo, or by the next question. */
static void find_old_line(struct question *question)
{
	const struct memory *last = &question->last;

	question->old = (struct span){ question->text, question->text };
	for (struct part *part = question->parts; part < question->end; part++) {
		const char *end = skip_text(part->text.start, part->row->was ?: "");

		if (part->row != last->input_row || !end)
			continue;
		if (last->echoed)
			end = skip_text(end, last->answer) ?: end;
		/* Drawn again as it was, with the cursor still on it, it is being asked again. */
		if (part != question->input || has_letters((struct span){ end, part->line.end }))
			question->old = (struct span){ part->line.start, end };
	}
}

static void read_rows(struct question *question, int first, bool carrying)
{
	gather_rows(question, first, carrying);
	question->mark_count = 0;
	if (question->raw)
		find_marks(question);
	find_input(question);
}

static bool is_in_same_place(const struct question *question)
{
	return question->input && question->input->row == question->last.input_row;
}

void read_question(struct question *question, bool raw, bool giving)
{
	const struct screen *screen = question->screen;
	int first = raw ? 0 : find_last_lines(screen);

	question->raw = raw;
	read_rows(question, first, giving);
	/* Only a widget can be taller: a plain prompt may have any output above it. */
	if (raw && !question->mark_count && !screen->hidden_cursor && !is_full_screen(screen) &&
	    screen->cursor.column)
		first = find_last_lines(screen);
	/* Curses draws only what differs from the last question. */
	if (raw)
		read_rows(question, first, giving || is_in_same_place(question));
	write_text(question);
	find_prompt(question);
	find_old_line(question);
}

uint64_t digest_words(const struct question *question)
{
	return digest(0, span_of(question->text), is_alphanumeric);
}

/* The letters of a question, without a hint such as "(y/n)", which its summary leaves out. */
static uint64_t digest_before_hint(struct span line)
{
	line.end = MIN(line.end, line.start + strcspn(line.start, "(["));
	return digest(0, line, is_letter);
}

static char *copy_span(struct span span)
{
	char *copy = strndup(span.start, span.end - span.start);

	if (!copy)
		fail(errno, "cannot store the question");
	return copy;
}

void remember_question(struct question *question, const char *answer, bool echoed)
{
	struct screen *screen = question->screen;

	for (int number = 0; number < ROWS; number++) {
		screen->rows[number]->asked = false;
		screen->rows[number]->written = false;
		screen->other_rows[number]->written = false;
	}
	for (struct part *part = question->parts; part < question->end; part++) {
		free(part->row->was);
		part->row->was = copy_span(part->text);
		part->row->asked = true;
	}
	free(question->last.answer);
	question->last = (struct memory){
		.input_row = question->input ? question->input->row : NULL,
		.words = digest_words(question),
		.prompt_words = digest_before_hint(question->prompt),
		.answer = copy_span(span_of(answer)),
		.echoed = echoed,
	};
}

char *show_question(const struct question *question)
{
	char *text = allocate_text(question->screen), *end = text;
	const struct part *part = question->parts;
	char cells[ROW_BYTES];

	for (bool open = false; part < question->end; part++) {
		int until = MAX(part->row->used, part == question->input ? question->column : 0);
		struct span row = { cells, copy_cells(cells, part->row, 0, until) };
		struct span rest = { MAX(part->text.start, question->old.end), part->text.end };

		if (trim(row).start == row.end ||
		    (part->text.start >= question->old.start && trim(rest).start >= rest.end))
			continue;
		if (is_full_screen(question->screen))
			row = trim(row);
		if (end > text && !open)
			*end++ = '\n';
		end = mempcpy(end, row.start, row.end - row.start);
		open = part->row->wrapped;
	}
	*end = '\0';
	return text;
}

static bool holds_input(const struct question *question, const struct part *part)
{
	return question->input && question->input->line.end == part->line.end;
}

bool has_new_words(const struct part *part)
{
	return has_letters(part->text) &&
	       digest(0, part->text, is_letter) !=
	       digest(0, span_of(part->row->was ?: ""), is_letter);
}

/* Whether another question has come after the one that @part showed. */
static bool has_moved_past(const struct question *question, const struct part *part)
{
	if (question->input || question->last.input_row)
		return !is_in_same_place(question);
	while (++part < question->end)
		if (has_new_words(part))
			return true;
	return false;
}

/* Whether @part shows the last question with its answer, as in "Install docs? yes". */
static bool is_summary(const struct question *question, const struct part *part)
{
	const char *answer = question->last.answer;
	struct span line = trim(part->line);

	if (!answer || !*answer || holds_input(question, part))
		return false;
	for (int spelt = 0; spelt < 2; spelt++, answer = spell_out(answer)) {
		struct span asked = { line.start, line.end - strlen(answer) };
		uint64_t words = digest_before_hint(asked);

		if (asked.end > asked.start &&
		    equals((struct span){ asked.end, line.end }, answer) &&
		    (words == question->last.prompt_words ||
		     (part->row->asked && words == digest_before_hint(span_of(part->row->was)))))
			return true;
	}
	return false;
}

/* Whether each piece of the match stood on its row at the last key. */
static bool stood_before(const struct part *part, const struct part *end, struct span match)
{
	for (; part < end && part->text.start < match.end; part++) {
		struct span piece = trim((struct span){ MAX(match.start, part->text.start),
							MIN(match.end, part->text.end) });
		const char *was = part->row->was ?: "";

		if (piece.start < piece.end && !memmem(was, strlen(was), piece.start,
						       piece.end - piece.start))
			return false;
	}
	return true;
}

const char *find_cue(const struct question *question, const char *cue, bool matched_before)
{
	const struct part *part = question->parts, *end = question->end;
	const char *found = NULL;

	for (const char *at = question->text; (at = strstr(at, cue)); at++) {
		struct span match = trim((struct span){ at, at + strlen(cue) });

		while (part + 1 < end && part[1].text.start <= match.start)
			part++;
		if (part == end || is_summary(question, part) ||
		    (match.start >= question->old.start && match.start < question->old.end))
			continue;
		if (!stood_before(part, end, match) || holds_input(question, part) ||
		    (matched_before && !has_moved_past(question, part)))
			found = match.end;
	}
	return found;
}
