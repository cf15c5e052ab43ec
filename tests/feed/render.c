// SPDX-License-Identifier: GPL-2.0-only
/* render COLUMNS: print the rows that yesfeed's screen has after the bytes of standard input. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "feed/term/screen.h"

int main(int argc, char *argv[])
{
	static char text[ROW_BYTES + 1];
	struct screen screen;

	setlocale(LC_CTYPE, "C.UTF-8");
	open_screen(&screen, atoi(argv[1]), false);
	for (int byte; (byte = getchar()) != EOF;)
		take_output(&screen, &(char){ byte }, 1, text);
	for (int row = 0; row < ROWS; row++) {
		copy_cells(text, screen.page.rows[row], 0, screen.page.rows[row]->used);
		puts(text);
	}
	return 0;
}
