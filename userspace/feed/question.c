// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include "question.h"

#define ESCAPE		0x1b
#define SAVE_CURSOR	'7'
#define RESTORE_CURSOR	'8'

void begin_question(struct question *question, const char *echo)
{
	question->size = 0;
	question->saved = SIZE_MAX;
	question->text[0] = '\0';
	question->echo = echo;
}

/* Escape sequences as ECMA-48 has them. A newline ends one that was left open. */
static bool is_text(struct question *question, unsigned char byte)
{
	bool text = question->state == IN_TEXT || byte == '\n';

	if (byte == ESCAPE)
		question->state = IN_ESCAPE;
	else if (text)
		question->state = IN_TEXT;
	else if (question->state == IN_ESCAPE && byte == '[')
		question->state = IN_SEQUENCE;
	else if (question->state == IN_ESCAPE && byte && strchr("]PX^_", byte))
		question->state = IN_STRING;
	else if (question->state == IN_STRING ? byte == '\a' :
		 byte >= (question->state == IN_ESCAPE ? '0' : '@'))
		question->state = IN_TEXT;
	return text && (byte >= ' ' || byte == '\n' || byte == '\t');
}

void extend_question(struct question *question, const char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		/* What is drawn between saving the cursor and restoring it is a status line. */
		if (question->state == IN_ESCAPE && bytes[i] == SAVE_CURSOR)
			question->saved = question->size;
		if (question->state == IN_ESCAPE && bytes[i] == RESTORE_CURSOR) {
			question->size = MIN(question->size, question->saved);
			question->saved = SIZE_MAX;
		}
		if (!is_text(question, bytes[i]))
			continue;
		if (question->size == 2 * QUESTION_MAX) {
			memcpy(question->text, question->text + QUESTION_MAX, QUESTION_MAX);
			question->size = QUESTION_MAX;
		}
		question->text[question->size++] = bytes[i];
	}
	question->text[question->size] = '\0';
}

const char *read_question(const struct question *question)
{
	const char *start = question->text, *end = start + question->size, *at = end;
	size_t echo = strlen(question->echo);

	/* An echo may arrive in pieces. */
	if (!strncmp(start, question->echo, question->size))
		return end;
	if (!strncmp(start, question->echo, echo) && start[echo] == '\n')
		start += echo;
	start += *start == '\n';
	if (end - start > QUESTION_MAX)
		start = end - QUESTION_MAX;

	for (int lines = 0; at > start; at--)
		if (at < end && at[-1] == '\n' && ++lines == QUESTION_LINES)
			break;
	return at;
}

bool is_only_echo(const struct question *question, size_t typed)
{
	const char *text = question->text, *tail;

	/* A password may show as stars. */
	if (strspn(text, "*") == question->size)
		return true;
	if (question->size < typed)
		return false;
	/* Some editors draw their prompt again after each key. */
	tail = text + question->size - typed;
	return !strncmp(tail, question->echo, typed) && (tail == text || tail[-1] == ' ');
}
