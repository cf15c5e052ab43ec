// SPDX-License-Identifier: GPL-2.0-only
/* Telling a question's subject from the result of the last answer, by how their lines start. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "subject.h"

static bool is_not_a_digit(const char *text)
{
	return !isdigit((unsigned char)*text);
}

/* Counters and times are passed over, and all lines that start with a file's name are alike. */
static struct subject describe_line(struct span line, bool indented)
{
	struct subject subject = {};

	line = trim(line);
	snprintf(subject.text, sizeof(subject.text), "%.*s", (int)(line.end - line.start),
		 line.start);
	for (; line.start < line.end; subject.words++) {
		struct span token = take_token(&line);

		if (subject.start || !has_letters(token))
			continue;
		if (is_file_name(token))
			token = span_of("/");
		/* Seeding the hash with the indentation keeps quoted lines apart from real ones. */
		subject.start = hash_text(indented, token, is_not_a_digit);
	}
	return subject;
}

void search_for_subject(struct subject_search *search, const struct subject *last,
			struct span line, bool indented, bool matches)
{
	struct subject subject;
	bool alike, extends;

	if ((!matches && !*last->text) || !has_letters(line))
		return;
	subject = describe_line(line, indented);
	alike = subject.start == last->start;
	extends = *last->text && contains(line, last->text) && strcmp(subject.text, last->text);
	search->lines++;
	if (search->lines == 1)
		search->first_is_result = matches && extends && !alike;
	if (matches) {
		search->matches++;
		if (search->matches == 1)
			search->found = subject;
	}

	if (matches && alike && !extends) {
		search->verdict = SUBJECT_ALIKE;
		search->found = subject;
	} else if (search->first_is_result && search->matches == 1 && search->lines > 1) {
		search->verdict = SUBJECT_RESULT;
	} else if (!matches && alike && search->matches) {
		search->verdict = SUBJECT_SUPERSEDED;
	} else if (matches && search->verdict != SUBJECT_ALIKE) {
		search->verdict = SUBJECT_UNCERTAIN;
	}
	if (!matches && alike && subject.words == last->words)
		search->next_subject = true;
}
