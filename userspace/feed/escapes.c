// SPDX-License-Identifier: GPL-2.0-only
/* What each byte of output does to the screen. The sequences are xterm's, after ECMA-48. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#include "screen.h"

#define ESCAPE		0x1b
#define SHIFT_OUT	0x0e
#define SHIFT_IN	0x0f
#define CANCEL		0x18
#define DELETE		0x7f
#define TAB_STOP	8
#define MAX_NUMBER	9999
/* Nothing here depends on which line it is. */
#define ANY_LINE	"─"

static void reply(struct screen *screen, const char *text)
{
	size_t size = strlen(screen->replies);

	if (size + strlen(text) < sizeof(screen->replies))
		memcpy(screen->replies + size, text, strlen(text) + 1);
}

/* Of a colour such as 5;N or 2;R;G;B, in which only a difference matters. Returns its length. */
static int read_colour(const int *numbers, int count, int *colour)
{
	int length = MIN(count, numbers[0] == 5 ? 2 : 4);

	*colour = 0;
	for (int i = 1; i < length; i++)
		*colour = (*colour * 37 + numbers[i]) % BACKGROUND;
	++*colour;
	return length;
}

static void set_shade(struct screen *screen)
{
	const struct parser *parser = &screen->parser;
	int shade = screen->cursor.shade, colour;

	for (int i = 0; i < parser->count; i++) {
		int number = parser->numbers[i];

		if (parser->minor & 1U << i)
			continue;
		if (!number)
			shade = 0;
		else if (number == 4 || number == 24)
			shade = number == 4 ? shade | UNDERLINE : shade & ~UNDERLINE;
		else if (number == 7 || number == 27)
			shade = number == 7 ? shade | REVERSE : shade & ~REVERSE;
		else if (number == 49)
			shade &= ~BACKGROUND;
		else if ((number / 10 == 4 || number / 10 == 10) && number % 10 < 8)
			shade = (shade & ~BACKGROUND) | (1 + number % 10 + (number >= 100) * 8);
		if ((number == 38 || number == 48 || number == 58) && i + 1 < parser->count) {
			i += read_colour(parser->numbers + i + 1, parser->count - i - 1, &colour);
			if (number == 48)
				shade = (shade & ~BACKGROUND) | colour;
		}
	}
	screen->cursor.shade = shade;
}

static void set_modes(struct screen *screen, bool on)
{
	for (int i = 0; i < screen->parser.count; i++) {
		int mode = screen->parser.numbers[i];

		if (!screen->parser.prefix)
			screen->inserting = mode == 4 ? on : screen->inserting;
		else if (mode == 1)
			screen->application_keys = on;
		else if (mode == 7)
			screen->no_wrap = !on;
		else if (mode == 25)
			screen->hidden_cursor = !on;
		else if (mode == 47 || mode == 1047 || mode == 1049)
			use_alternate(screen, on);
	}
}

/* @part is 0 for what follows the cursor, 1 for what precedes it, and 2 for all. */
static void erase_in_row(struct screen *screen, int part)
{
	int column = screen->cursor.column;

	erase_cells(screen, screen->cursor.row, part ? 0 : column,
		    part == 1 ? column + 1 : screen->columns);
}

static void erase_in_screen(struct screen *screen, int part)
{
	int row = screen->cursor.row;

	if (part == 2)
		clear_screen(screen);
	if (part > 1)
		return;
	erase_in_row(screen, part);
	for (int other = part ? 0 : row + 1; other < (part ? row : ROWS); other++)
		erase_cells(screen, other, 0, screen->columns);
}

static void set_region(struct screen *screen, int top, int bottom)
{
	if (top >= MIN(bottom, ROWS))
		return;
	screen->top = top - 1;
	screen->bottom = MIN(bottom, ROWS) - 1;
	move_cursor(screen, 0, 0);
}

/* A program must do without a reply to the others, since many terminals give none. */
static bool answer_query(struct screen *screen, char final)
{
	const struct parser *parser = &screen->parser;
	int number = parser->numbers[0];
	char text[32];

	if (final == 'n' && number == 6) {
		snprintf(text, sizeof(text), "\033[%.1s%d;%dR", &parser->prefix,
			 screen->cursor.row + 1, MIN(screen->cursor.column + 1, screen->columns));
		reply(screen, text);
	} else if (final == 'n' && number == 5) {
		reply(screen, "\033[0n");
	} else if (final == 't' && number == 18) {
		snprintf(text, sizeof(text), "\033[8;%d;%dt", ROWS, screen->columns);
		reply(screen, text);
	} else if (final == 'c' && !number && (!parser->prefix || parser->prefix == '>')) {
		reply(screen, parser->prefix ? "\033[>0;0;0c" : "\033[?1;2c");
	} else {
		return (final == 'n' && parser->prefix == '?') ||
		       (final == 'p' && parser->intermediate == '$') ||
		       (final == 'q' && parser->prefix == '>') ||
		       (final == 'u' && parser->prefix == '?') ||
		       (final == 't' && number >= 11 && number <= 21);
	}
	return true;
}

static bool move_by_sequence(struct screen *screen, char final, int count)
{
	int row = screen->cursor.row, column = MIN(screen->cursor.column, screen->columns - 1);

	if (strchr("AF", final))
		row = MAX(row - count, row < screen->top ? 0 : screen->top);
	else if (strchr("BEe", final))
		row = MIN(row + count, row > screen->bottom ? ROWS : screen->bottom);
	else if (strchr("Hfd", final))
		row = count - 1;
	else if (strchr("CaD", final))
		column += final == 'D' ? -count : count;
	else if (strchr("G`", final))
		column = count - 1;
	else if (final == 'Z')
		column = ((column + TAB_STOP - 1) / TAB_STOP - count) * TAB_STOP;
	else
		return false;
	if (strchr("EFHf", final))
		column = strchr("EF", final) ? 0 : screen->parser.numbers[1] - 1;
	move_cursor(screen, row, column);
	return true;
}

static void print(struct screen *screen, const char *text)
{
	wchar_t wide = 0;
	int width = 1;

	if (*text & 0x80 && mbtowc(&wide, text, strlen(text)) > 0)
		width = wcwidth(wide);
	put_character(screen, text, width < 0 ? 1 : width);
}

static void run_sequence(struct screen *screen, char final)
{
	const struct parser *parser = &screen->parser;
	int number = parser->numbers[0], count = number ?: 1;
	struct cursor *cursor = &screen->cursor;

	if ((final == 'h' || final == 'l') && (!parser->prefix || parser->prefix == '?'))
		set_modes(screen, final == 'h');
	if (parser->prefix || parser->intermediate || move_by_sequence(screen, final, count))
		return;
	if (final == 'J')
		erase_in_screen(screen, number);
	else if (final == 'K')
		erase_in_row(screen, number);
	else if (final == 'X')
		erase_cells(screen, cursor->row, cursor->column, cursor->column + count);
	else if (final == '@' || final == 'P')
		shift_cells(screen, final == '@' ? count : -count);
	else if (final == 'L' || final == 'M')
		scroll_rows(screen, cursor->row, final == 'M' ? count : -count);
	else if (final == 'S' || final == 'T')
		scroll_rows(screen, screen->top, final == 'S' ? count : -count);
	else if (final == 'm')
		set_shade(screen);
	else if (final == 'r')
		set_region(screen, count, parser->numbers[1] ?: ROWS);
	else if (final == 's')
		screen->saved = *cursor;
	else if (final == 'u')
		*cursor = screen->saved;
	while (final == 'b' && *screen->last && count--)
		print(screen, screen->last);
}

static void run_escape(struct screen *screen, char final)
{
	char intermediate = screen->parser.intermediate;
	struct cursor *cursor = &screen->cursor;

	if (intermediate == '(' || intermediate == ')')
		cursor->line_drawing[intermediate == ')'] = final == '0';
	if (intermediate)
		return;
	if (final == '7') {
		screen->saved = *cursor;
	} else if (final == '8') {
		*cursor = screen->saved;
	} else if (final == 'D' || final == 'E') {
		next_row(screen);
		move_cursor(screen, cursor->row, final == 'E' ? 0 : cursor->column);
	} else if (final == 'M' && cursor->row == screen->top) {
		scroll_rows(screen, screen->top, -1);
	} else if (final == 'M') {
		move_cursor(screen, cursor->row - 1, cursor->column);
	} else if (final == '=' || final == '>') {
		screen->keypad = final == '=';
	} else if (final == 'c') {
		*cursor = (struct cursor){};
		set_region(screen, 1, ROWS);
		clear_screen(screen);
	}
}

static void run_control(struct screen *screen, unsigned char byte)
{
	struct cursor *cursor = &screen->cursor;

	if (byte == '\n' || byte == '\v' || byte == '\f')
		next_row(screen);
	/* Curses knows whether the terminal adds a return, and uses a bare newline to go down. */
	if (byte == '\r' || (byte == '\n' && screen->newline_returns && !is_full_screen(screen)))
		cursor->column = 0;
	else if (byte == '\b')
		move_cursor(screen, cursor->row, cursor->column - 1);
	else if (byte == '\t' && cursor->column < screen->columns)
		move_cursor(screen, cursor->row, (cursor->column / TAB_STOP + 1) * TAB_STOP);
	else if (byte == SHIFT_OUT || byte == SHIFT_IN)
		cursor->shifted = byte == SHIFT_OUT;
}

static size_t size_in_utf8(unsigned char first)
{
	return first < 0xc2 || first > 0xf4 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
}

static void take_text(struct screen *screen, unsigned char byte)
{
	size_t size = strlen(screen->character);

	screen->character[size++] = byte;
	if (size < size_in_utf8(*screen->character))
		return;
	if (screen->cursor.line_drawing[screen->cursor.shifted] && size == 1 &&
	    (byte >= '`' || (byte >= '+' && byte <= '0')))
		memcpy(screen->character, ANY_LINE, sizeof(ANY_LINE));
	memcpy(screen->last, screen->character, sizeof(screen->last));
	memset(screen->character, 0, sizeof(screen->character));
	print(screen, screen->last);
}

/* Text in another encoding is shown a byte to a cell, so that a rule can still match it. */
static void end_broken_character(struct screen *screen)
{
	for (char *byte = screen->character; *byte; *byte++ = '\0')
		put_character(screen, (char[]){ *byte, '\0' }, 1);
}

static void take_parameter(struct parser *parser, unsigned char byte)
{
	int *number = &parser->numbers[parser->count - 1];

	if (byte < '0') {
		parser->intermediate = byte;
	} else if (byte <= '9') {
		*number = MIN(*number * 10 + byte - '0', MAX_NUMBER);
	} else if (byte > ';') {
		parser->prefix = byte;
	} else if (parser->count < MAX_NUMBERS) {
		parser->minor |= (uint32_t)(byte == ':') << parser->count;
		parser->count++;
	}
}

/* Returns whether it ends a query. */
static bool take_in_escape(struct screen *screen, unsigned char byte)
{
	struct parser *parser = &screen->parser;
	bool in_sequence = parser->state == IN_SEQUENCE;

	if (byte < (in_sequence ? '@' : '0')) {
		take_parameter(parser, byte);
	} else if (in_sequence) {
		parser->state = IN_TEXT;
		if (answer_query(screen, byte))
			return true;
		run_sequence(screen, byte);
	} else if (!parser->intermediate && strchr("[]PX^_", byte)) {
		parser->state = byte == '[' ? IN_SEQUENCE : IN_STRING;
	} else {
		parser->state = IN_TEXT;
		run_escape(screen, byte);
	}
	return false;
}

/* A string asks for a colour if it ends in ";?", and for a setting if it starts with +q or $q. */
static bool take_in_string(struct parser *parser, unsigned char byte)
{
	if (parser->state == AT_STRING_END || byte == '\a') {
		parser->state = IN_TEXT;
		return parser->asks || parser->prefix == '?';
	}
	if (byte == ESCAPE) {
		parser->state = AT_STRING_END;
		return false;
	}
	parser->asks |= parser->size == 4 && byte == 'q' && strchr("+$", parser->intermediate);
	parser->prefix = parser->intermediate == ';' ? byte : 0;
	parser->intermediate = byte;
	return false;
}

size_t take_byte(struct screen *screen, unsigned char byte)
{
	struct parser *parser = &screen->parser;
	bool in_string = parser->state == IN_STRING || parser->state == AT_STRING_END;
	bool query = false;
	size_t size;

	if (*screen->character && (byte & 0xc0) != 0x80)
		end_broken_character(screen);
	/* A newline ends what was left open, or one stray byte could hide every later question. */
	if (byte == '\n' || byte == CANCEL)
		parser->state = IN_TEXT;
	size = ++parser->size;

	if (in_string && parser->state != IN_TEXT)
		query = take_in_string(parser, byte);
	else if (byte == ESCAPE)
		*parser = (struct parser){ .state = IN_ESCAPE, .size = 1, .count = 1 };
	else if (byte < ' ' || byte == DELETE)
		run_control(screen, byte);
	else if (parser->state == IN_TEXT)
		take_text(screen, byte);
	else
		query = take_in_escape(screen, byte);

	if (parser->state == IN_TEXT)
		parser->size = 0;
	return query ? size : 0;
}
