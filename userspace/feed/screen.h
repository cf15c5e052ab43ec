/* SPDX-License-Identifier: GPL-2.0-only */
/* What a terminal would show: bytes in; rows, a cursor and replies out. */
#ifndef SCREEN_H
#define SCREEN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Few pagers page at this height. At 30,000 rows, curses takes half a gigabyte. */
#define ROWS		1000
#define MAX_COLUMNS	1000
#define CELL_BYTES	10
#define MAX_NUMBERS	32

/* A shade is all that makes a cell stand out. Its low bits are the background; 0 is the usual. */
#define BACKGROUND	0x1ff
#define REVERSE		0x200
#define UNDERLINE	0x400

/* In the second cell of a wide character. */
#define WIDE_TAIL	'\1'

struct cell {
	char text[CELL_BYTES];	/* a character and its accents, or a byte that is not UTF-8 */
	uint16_t shade;
};

/* A row keeps its address as it scrolls. */
struct row {
	struct cell *cells;
	int used;		/* the cells from here on are blank */
	bool wrapped;		/* it goes on in the next row */
	bool written;		/* since the last key */
	bool asked;		/* it was part of the question at the last key */
	char *was;		/* its text, when it was last part of one */
};

struct cursor {
	int row, column;	/* the column is one past the last, while a wrap is due */
	uint16_t shade;
	bool line_drawing[2];	/* which of the two character sets is that one */
	bool shifted;		/* to the second set */
};

struct parser {
	enum { IN_TEXT, IN_ESCAPE, IN_SEQUENCE, IN_STRING, AT_STRING_END } state;
	size_t size;		/* of the escape sequence so far */
	char prefix, intermediate;
	int numbers[MAX_NUMBERS], count;
	uint32_t minor;		/* a bit for each number that follows a colon */
	bool asks;		/* the string is a query */
};

struct screen {
	struct row **rows, **other_rows;
	int columns, room;	/* the width now, and at most */
	int top, bottom;	/* the rows that scroll */
	struct cursor cursor, saved, before_alternate;
	bool alternate, hidden_cursor, no_wrap, inserting, application_keys, keypad;
	bool newline_returns;	/* the terminal does not send the carriage return itself */
	struct parser parser;
	char character[5];	/* the start of one in UTF-8 */
	char last[5];		/* the last whole one, for a repeat */
	char replies[256];	/* to its queries, and yet to be typed */
};

/* screen.c */
void open_screen(struct screen *screen, int columns, bool newline_returns);
void set_width(struct screen *screen, int columns);
bool is_full_screen(const struct screen *screen);
void put_character(struct screen *screen, const char *text, int width);
void move_cursor(struct screen *screen, int row, int column);
void next_row(struct screen *screen);
/* The rows from @top to the bottom of the region move up, or down if @count is negative. */
void scroll_rows(struct screen *screen, int top, int count);
void erase_cells(struct screen *screen, int row, int from, int to);
/* The cells from the cursor on move right, or left if @count is negative. */
void shift_cells(struct screen *screen, int count);
void clear_screen(struct screen *screen);
void use_alternate(struct screen *screen, bool alternate);

/* escapes.c */
/* Returns the size of the query that @byte ends, or 0. */
size_t take_byte(struct screen *screen, unsigned char byte);

#endif
