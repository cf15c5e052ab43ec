// SPDX-License-Identifier: GPL-2.0-only
/*
 * What each byte of output does to the screen. The sequences and their names are xterm's, after
 * ECMA-48. Each handler returns whether its sequence is known only to draw. No other is passed on.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#include "screen.h"

#define TAB_STOP	8
#define MAX_NUMBER	9999
/* Every line-drawing character becomes this one, since yesfeed treats them all as borders. */
#define ANY_LINE	"─"

enum control { ENQ = 0x05, SO = 0x0e, SI = 0x0f, CAN = 0x18, ESC = 0x1b, DEL = 0x7f };
enum escape {
	DECSC = '7', DECRC = '8', DECKPAM = '=', DECKPNM = '>', IND = 'D', NEL = 'E', RI = 'M',
	CSI = '[', OSC = ']', RIS = 'c',
};

enum sequence {
	ICH = '@', CUU = 'A', CUD = 'B', CUF = 'C', CUB = 'D', CNL = 'E', CPL = 'F', CHA = 'G',
	CUP = 'H', ED = 'J', EL = 'K', IL = 'L', DL = 'M', DCH = 'P', SU = 'S', SD = 'T', ECH = 'X',
	CBT = 'Z', HPA = '`', HPR = 'a', REP = 'b', DA = 'c', VPA = 'd', VPR = 'e', HVP = 'f',
	SM = 'h', RM = 'l', SGR = 'm', DSR = 'n', DECSTBM = 'r', SCOSC = 's', XTWINOPS = 't',
	SCORC = 'u',
};

enum mode { DECCKM = 1, IRM = 4, DECAWM = 7, BLINK = 12, DECTCEM = 25 };

/* The parameters of SGR that affect highlighting. */
enum rendition {
	SGR_RESET = 0, SGR_UNDERLINE = 4, SGR_REVERSE = 7, SGR_NO_UNDERLINE = 24,
	SGR_NO_REVERSE = 27, SGR_EXTENDED_FOREGROUND = 38, SGR_BACKGROUND = 40,
	SGR_EXTENDED_BACKGROUND = 48, SGR_DEFAULT_BACKGROUND = 49, SGR_UNDERLINE_COLOUR = 58,
	SGR_BRIGHT_BACKGROUND = 100,
};

/*
 * Reads a colour of the form 5;N or 2;R;G;B, and returns how many parameters it has. Colours are
 * only ever compared, so @colour is a nonzero hash.
 */
static int read_colour(const int *numbers, int count, int *colour)
{
	int length = MIN(count, numbers[0] == 5 ? 2 : 4), hash = 0;

	for (int i = 1; i < length; i++)
		hash = (hash * 37 + numbers[i]) % BACKGROUND;
	*colour = hash + 1;
	return length;
}

static int with_background(int attr, int colour)
{
	return (attr & ~BACKGROUND) | colour;
}

static int apply_rendition(int attr, int number)
{
	switch (number) {
	case SGR_RESET:
		return 0;
	case SGR_UNDERLINE:
		return attr | UNDERLINE;
	case SGR_NO_UNDERLINE:
		return attr & ~UNDERLINE;
	case SGR_REVERSE:
		return attr | REVERSE;
	case SGR_NO_REVERSE:
		return attr & ~REVERSE;
	case SGR_DEFAULT_BACKGROUND:
		return with_background(attr, 0);
	case SGR_BACKGROUND ... SGR_BACKGROUND + 7:
		return with_background(attr, 1 + number - SGR_BACKGROUND);
	case SGR_BRIGHT_BACKGROUND ... SGR_BRIGHT_BACKGROUND + 7:
		return with_background(attr, 9 + number - SGR_BRIGHT_BACKGROUND);
	default:
		return attr;
	}
}

static bool starts_colour(int number)
{
	return number == SGR_EXTENDED_FOREGROUND || number == SGR_EXTENDED_BACKGROUND ||
	       number == SGR_UNDERLINE_COLOUR;
}

static void set_attr(struct screen *screen)
{
	const struct parser *parser = &screen->parser;
	int attr = screen->cursor.attr, colour;

	for (int i = 0; i < parser->count; i++) {
		int number = parser->numbers[i];

		if (parser->minor & 1U << i)
			continue;
		screen->styled = number != SGR_RESET;
		attr = apply_rendition(attr, number);
		if (starts_colour(number) && i + 1 < parser->count) {
			i += read_colour(parser->numbers + i + 1, parser->count - i - 1, &colour);
			if (number == SGR_EXTENDED_BACKGROUND)
				attr = with_background(attr, colour);
		}
	}
	screen->cursor.attr = attr;
}

static bool set_mode(struct screen *screen, int mode, bool on)
{
	if (!screen->parser.prefix) {
		if (mode == IRM)
			screen->inserting = on;
		return mode == IRM;
	}
	if (mode == DECCKM)
		screen->application_keys = on;
	if (mode == DECAWM)
		screen->no_wrap = !on;
	else if (mode == DECTCEM)
		screen->hidden_cursor = !on;
	else if (mode == 47 || mode == 1047 || mode == 1049)
		use_alternate(screen, on);
	else
		return mode == BLINK;
	return true;
}

static bool set_modes(struct screen *screen, bool on)
{
	bool known = true;

	for (int i = 0; i < screen->parser.count; i++)
		if (!set_mode(screen, screen->parser.numbers[i], on))
			known = false;
	return known;
}

/* The parameter of ED and EL. */
enum { AFTER_CURSOR, BEFORE_CURSOR, EVERYTHING };

static void erase_in_line(struct screen *screen, int part)
{
	int row = screen->cursor.row, column = screen->cursor.column;

	if (part == AFTER_CURSOR)
		erase_cells(screen, row, column, screen->columns);
	else if (part == BEFORE_CURSOR)
		erase_cells(screen, row, 0, column + 1);
	else
		erase_cells(screen, row, 0, screen->columns);
}

/* Any other @part erases only the scrollback, which this screen does not have. */
static void erase_in_display(struct screen *screen, int part)
{
	if (part == AFTER_CURSOR) {
		erase_in_line(screen, part);
		for (int row = screen->cursor.row + 1; row < ROWS; row++)
			erase_cells(screen, row, 0, screen->columns);
	} else if (part == BEFORE_CURSOR) {
		erase_in_line(screen, part);
		for (int row = 0; row < screen->cursor.row; row++)
			erase_cells(screen, row, 0, screen->columns);
	} else if (part == EVERYTHING) {
		clear_screen(screen);
	}
}

static void set_region(struct screen *screen, int top, int bottom)
{
	if (top >= MIN(bottom, ROWS))
		return;
	screen->top = top - 1;
	screen->bottom = MIN(bottom, ROWS) - 1;
	move_cursor(screen, 0, 0);
}

/* A program must do without a reply to other queries, since many terminals give none. */
static void answer_query(struct screen *screen, char final)
{
	const struct parser *parser = &screen->parser;
	size_t size = strlen(screen->replies);
	int number = parser->numbers[0];
	char text[32] = "";

	if (final == DSR && number == 6)
		snprintf(text, sizeof(text), "\033[%.1s%d;%dR", &parser->prefix,
			 screen->cursor.row + 1, MIN(screen->cursor.column + 1, screen->columns));
	else if (final == DSR && number == 5)
		stpcpy(text, "\033[0n");
	else if (final == XTWINOPS && number == 18)
		snprintf(text, sizeof(text), "\033[8;%d;%dt", ROWS, screen->columns);
	else if (final == DA && !number && (!parser->prefix || parser->prefix == '>'))
		stpcpy(text, parser->prefix ? "\033[>0;0;0c" : "\033[?1;2c");
	if (size + strlen(text) < sizeof(screen->replies))
		stpcpy(screen->replies + size, text);
}

static bool move_by_sequence(struct screen *screen, char final, int count)
{
	int row = screen->cursor.row, column = MIN(screen->cursor.column, screen->columns - 1);

	if (final == CUU || final == CPL)
		row = MAX(row - count, row < screen->top ? 0 : screen->top);
	else if (final == CUD || final == CNL || final == VPR)
		row = MIN(row + count, row > screen->bottom ? ROWS : screen->bottom);
	else if (final == CUP || final == HVP || final == VPA)
		row = count - 1;
	else if (final == CUF || final == HPR || final == CUB)
		column += final == CUB ? -count : count;
	else if (final == CHA || final == HPA)
		column = count - 1;
	else if (final == CBT)
		column = ((column + TAB_STOP - 1) / TAB_STOP - count) * TAB_STOP;
	else
		return false;
	if (final == CPL || final == CNL)
		column = 0;
	if (final == CUP || final == HVP)
		column = screen->parser.numbers[1] - 1;
	move_cursor(screen, row, column);
	screen->placed = final == CHA || final == CUF;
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

static bool run_sequence(struct screen *screen, char final)
{
	const struct parser *parser = &screen->parser;
	int number = parser->numbers[0], count = number ?: 1;
	struct cursor *cursor = &screen->cursor;
	bool known = true;

	answer_query(screen, final);
	if ((final == SM || final == RM) && (!parser->prefix || parser->prefix == '?'))
		known = set_modes(screen, final == SM);
	else if (parser->prefix || parser->intermediate)
		known = false;
	else if (final == ED)
		erase_in_display(screen, number);
	else if (final == EL)
		erase_in_line(screen, number);
	else if (final == ECH)
		erase_cells(screen, cursor->row, cursor->column, cursor->column + count);
	else if (final == ICH || final == DCH)
		shift_cells(screen, final == ICH ? count : -count);
	else if (final == IL || final == DL)
		scroll_rows(screen, cursor->row, final == DL ? count : -count);
	else if (final == SU || final == SD)
		scroll_rows(screen, screen->top, final == SU ? count : -count);
	else if (final == SGR)
		set_attr(screen);
	else if (final == DECSTBM)
		set_region(screen, count, parser->numbers[1] ?: ROWS);
	else if (final == SCOSC)
		screen->saved = *cursor;
	else if (final == SCORC)
		*cursor = screen->saved;
	else if (final == REP)
		while (*screen->last && count--)
			print(screen, screen->last);
	else
		known = move_by_sequence(screen, final, count);
	return known;
}

static bool run_escape(struct screen *screen, char final)
{
	char intermediate = screen->parser.intermediate;
	struct cursor *cursor = &screen->cursor;

	if (intermediate) {
		if (intermediate != '(' && intermediate != ')')
			return false;
		cursor->line_drawing[intermediate == ')'] = final == '0';
	} else if (final == DECSC) {
		screen->saved = *cursor;
	} else if (final == DECRC) {
		*cursor = screen->saved;
	} else if (final == IND || final == NEL) {
		next_row(screen);
		move_cursor(screen, cursor->row, final == NEL ? 0 : cursor->column);
	} else if (final == RI && cursor->row == screen->top) {
		scroll_rows(screen, screen->top, -1);
	} else if (final == RI) {
		move_cursor(screen, cursor->row - 1, cursor->column);
	} else if (final == RIS) {
		*cursor = (struct cursor){};
		set_region(screen, 1, ROWS);
		clear_screen(screen);
	} else {
		screen->keypad = final == DECKPAM || (screen->keypad && final != DECKPNM);
		return false;
	}
	return true;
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
	else if (byte == SO || byte == SI)
		cursor->shifted = byte == SO;
}

/* Returns the size of the UTF-8 character that starts with @first, or 1 if none can. */
static size_t expected_size(unsigned char first)
{
	if (first < 0xc2 || first > 0xf4)
		return 1;
	if (first >= 0xf0)
		return 4;
	return first >= 0xe0 ? 3 : 2;
}

static void take_text(struct screen *screen, unsigned char byte)
{
	size_t size = strlen(screen->character);

	screen->character[size++] = byte;
	if (size < expected_size(*screen->character))
		return;
	if (screen->cursor.line_drawing[screen->cursor.shifted] && size == 1 &&
	    (byte >= '`' || (byte >= '+' && byte <= '0')))
		memcpy(screen->character, ANY_LINE, sizeof(ANY_LINE));
	memcpy(screen->last, screen->character, sizeof(screen->last));
	memset(screen->character, 0, sizeof(screen->character));
	print(screen, screen->last);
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
		if (byte == ':')
			parser->minor |= 1U << parser->count;
		parser->count++;
	}
}

static bool take_in_escape(struct screen *screen, unsigned char byte)
{
	struct parser *parser = &screen->parser;
	bool in_sequence = parser->state == IN_SEQUENCE;

	if (byte < (in_sequence ? '@' : '0')) {
		take_parameter(parser, byte);
	} else if (!in_sequence && !parser->intermediate && strchr("[]PX^_", byte)) {
		parser->state = byte == CSI ? IN_SEQUENCE : IN_STRING;
	} else {
		parser->state = IN_TEXT;
		return in_sequence ? run_sequence(screen, byte) : run_escape(screen, byte);
	}
	return false;
}

/* Only titles and links are passed on. tmux's strings hold doubled escapes. */
static bool take_in_string(struct screen *screen, unsigned char byte)
{
	struct parser *parser = &screen->parser;
	const char *text = screen->sequence;
	/* The Linux console's reset of its palette has no terminator. */
	bool ends = text[1] == OSC && (byte == '\a' || (byte == 'R' && parser->size == 3));

	if (ends || (parser->state == AT_STRING_END && byte != ESC))
		parser->state = IN_TEXT;
	else if (byte == ESC && parser->state == IN_STRING)
		parser->state = AT_STRING_END;
	else
		parser->state = IN_STRING;
	return parser->state == IN_TEXT && (byte == '\a' || byte == '\\') && text[1] == OSC &&
	       strchr("0128", text[2]) && text[3] == ';' &&
	       !memchr(text + 1, ESC, MIN(parser->size, SEQUENCE_MAX) - 3);
}

static char *take_byte(struct screen *screen, unsigned char byte, char *safe)
{
	struct parser *parser = &screen->parser;
	bool in_string, draws;

	/* Text in another encoding is shown a byte to a cell, so that a rule can still match it. */
	for (char *part = screen->character; *part && (byte & 0xc0) != 0x80; part++) {
		put_character(screen, (char[]){ *part, '\0' }, 1);
		*part = '\0';
	}
	/* A newline ends what was left open, or one stray byte could hide every later question. */
	if (byte == '\n' || byte == CAN)
		parser->state = IN_TEXT;
	in_string = parser->state == IN_STRING || parser->state == AT_STRING_END;

	if (byte == ESC && !in_string) {
		*parser = (struct parser){ .state = IN_ESCAPE, .size = 1, .count = 1 };
		*screen->sequence = ESC;
		return safe;
	}
	if (parser->state == IN_TEXT || (!in_string && (byte < ' ' || byte == DEL))) {
		if (byte < ' ' || byte == DEL)
			run_control(screen, byte);
		else
			take_text(screen, byte);
		/* A real terminal would reply to ENQ. */
		if (byte != ENQ)
			*safe++ = byte;
		return safe;
	}
	if (parser->size < SEQUENCE_MAX)
		screen->sequence[parser->size] = byte;
	parser->size++;
	draws = in_string ? take_in_string(screen, byte) : take_in_escape(screen, byte);
	if (!draws || parser->size > SEQUENCE_MAX)
		return safe;
	return mempcpy(safe, screen->sequence, parser->size);
}

char *take_output(struct screen *screen, const char *bytes, size_t size, char *safe)
{
	for (const char *end = bytes + size; bytes < end;) {
		const char *run = bytes;

		/* Most output is runs of ASCII, which need no parsing. */
		if (screen->parser.state == IN_TEXT && !*screen->character &&
		    !screen->cursor.line_drawing[screen->cursor.shifted])
			while (bytes < end && *bytes >= ' ' && *bytes < DEL)
				bytes++;
		if (bytes > run) {
			put_ascii(screen, run, bytes - run);
			memcpy(screen->last, (char[]){ bytes[-1], '\0' }, 2);
			safe = mempcpy(safe, run, bytes - run);
		}
		if (bytes < end)
			safe = take_byte(screen, *bytes++, safe);
	}
	return safe;
}

char *undo_modes(const struct screen *screen, char *to)
{
	const struct cursor *cursor = &screen->cursor;

	to = stpcpy(to, screen->top || screen->bottom < ROWS - 1 ? "\0337\033[r\0338" : "");
	to = stpcpy(to, screen->alternate ? "\033[?1049l" : "");
	to = stpcpy(to, screen->styled ? "\033[m" : "");
	/* A dialog on the usual screen would lie under whatever is printed next. */
	to = stpcpy(to, screen->keypad && !screen->alternate ? "\033[1000H" : "");
	to = stpcpy(to, cursor->line_drawing[0] || cursor->shifted ? "\033(B\017" : "");
	to = stpcpy(to, screen->hidden_cursor ? "\033[?25h" : "");
	to = stpcpy(to, screen->no_wrap ? "\033[?7h" : "");
	return stpcpy(to, screen->inserting ? "\033[4l" : "");
}
