// SPDX-License-Identifier: GPL-2.0-only
/* render COLUMNS: print the rows that yesfeed's screen has after the bytes of standard input. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "feed/question.h"

int main(int argc, char *argv[])
{
	static char text[MAX_COLUMNS * CELL_BYTES];
	struct screen screen;

	setlocale(LC_CTYPE, "C.UTF-8");
	open_screen(&screen, atoi(argv[1]), false);
	for (int byte; (byte = getchar()) != EOF;)
		take_byte(&screen, byte);
	for (int row = 0; row < ROWS; row++) {
		copy_cells(text, screen.rows[row], 0, screen.rows[row]->used);
		puts(text);
	}
	return 0;
}
