/* SPDX-License-Identifier: GPL-2.0-only */
/* The question: what the command has printed since the last answer, as plain text. */
#ifndef QUESTION_H
#define QUESTION_H

#include <stdbool.h>
#include <stddef.h>

#define QUESTION_LINES	10
#define QUESTION_MAX	(64 << 10)

struct question {
	char text[2 * QUESTION_MAX + 1];
	size_t size;
	size_t saved;		/* the size when the cursor was saved */
	enum { IN_TEXT, IN_ESCAPE, IN_SEQUENCE, IN_STRING } state;
	const char *echo;	/* the last answer, with which the text may begin */
};

void begin_question(struct question *question, const char *echo);
void extend_question(struct question *question, const char *bytes, size_t size);
/* Its last lines, without the echo. */
const char *read_question(const struct question *question);
/* Whether it shows the first @typed bytes of the answer as a line editor would, or nothing. */
bool is_only_echo(const struct question *question, size_t typed);

#endif
