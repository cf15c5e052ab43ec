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
#define ROW_BYTES	(MAX_COLUMNS * CELL_BYTES)
#define MAX_NUMBERS	32
#define SEQUENCE_MAX	2048

/* A cell's attributes record only what can highlight it. The low bits are a background colour. */
#define BACKGROUND	0x1ff
#define REVERSE		0x200
#define UNDERLINE	0x400

/* The second cell of a wide character holds this. */
#define WIDE_TAIL	'\1'

struct cell {
	char text[CELL_BYTES];	/* a character and its accents, or a byte that is not UTF-8 */
	uint16_t attr;
};

/* A row keeps its address as it scrolls. */
struct row {
	struct cell *cells;
	int used;		/* the cells from here on are blank */
	bool wrapped;		/* it goes on in the next row */
	bool dirty;		/* it has changed since mark_screen_clean() */
	int dirty_from;		/* the first column that has changed */
	int unsaved_to;		/* where text ends that on_loss() has not seen, or 0 */
	uint64_t tag;		/* for the screen's owner; mark_screen_clean() clears it */
};

struct cursor {
	int row, column;	/* the column is one past the last, while a wrap is due */
	uint16_t attr;
	bool line_drawing[2];	/* whether the sets G0 and G1 are DEC line drawing */
	bool shifted;		/* G1 is in use */
};

struct parser {
	enum { IN_TEXT, IN_ESCAPE, IN_SEQUENCE, IN_STRING, AT_STRING_END } state;
	size_t size;		/* of the escape sequence so far */
	char prefix, intermediate;
	int numbers[MAX_NUMBERS], count;
	uint32_t minor;		/* a bit for each number that follows a colon */
};

/* @rows is a window that slides along @room, which is twice as long, to make scrolling cheap. */
struct page {
	struct row **room, **rows;
};

struct screen {
	struct page page, other_page;
	int columns, room;	/* the width now, and at most */
	int top, bottom;	/* the rows that scroll */
	struct cursor cursor, saved, before_alternate;
	bool alternate, hidden_cursor, no_wrap, inserting, application_keys, keypad;
	bool styled;		/* a colour or the like may be set */
	bool placed;		/* the cursor was last sent along its row, as line editors do */
	bool newline_returns;	/* the terminal does not send the carriage return itself */
	/* If set, this sees new text before it is overwritten, erased or scrolled away. */
	void (*on_loss)(const struct row *row, void *owner);
	void *owner;
	struct parser parser;
	char sequence[SEQUENCE_MAX];
	char character[5];	/* the bytes so far of an incomplete UTF-8 character */
	char last[5];		/* the last complete character, which REP repeats */
	char replies[256];	/* the replies to queries that have not been sent yet */
};

/* screen.c */
void open_screen(struct screen *screen, int columns, bool newline_returns);
void set_width(struct screen *screen, int columns);
bool is_full_screen(const struct screen *screen);
void mark_screen_clean(struct screen *screen);
/* Copies cells as text, with a space for a blank one. Returns the end. */
char *copy_cells(char *to, const struct row *row, int from, int until);
void put_character(struct screen *screen, const char *text, int width);
void put_ascii(struct screen *screen, const char *text, size_t size);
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
/*
 * Draws @bytes, and copies to @safe all that only draws, so that no real terminal replies to it.
 * @safe needs SEQUENCE_MAX bytes more than @size. Returns its end.
 */
char *take_output(struct screen *screen, const char *bytes, size_t size, char *safe);
/* Puts in @to what undoes the modes that the output has left set. Returns the end. */
char *undo_modes(const struct screen *screen, char *to);

#endif
