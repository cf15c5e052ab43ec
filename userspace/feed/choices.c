// SPDX-License-Identifier: GPL-2.0-only
/* Moving a widget's mark to the choice that an answer names. */
#include <string.h>
#include <sys/param.h>

#include "dialogue.h"
#include "lib/cli.h"

enum match { NO_MATCH, START, FIELD, BUT_FOR_CASE, SAME };

static bool is_gap(const char *at)
{
	static const char *const gaps[] = { "  ", " (", " - ", " – ", " — ", ": ", ") ", ". " };

	for (size_t i = 0; i < ARRAY_SIZE(gaps); i++)
		if (!strncmp(at, gaps[i], strlen(gaps[i])))
			return true;
	return false;
}

/* A label may have a number before its name, or in a dialog any @tag, and a hint after it. */
static bool is_a_field(struct span label, const char *name, bool tag)
{
	const char *second = label.start + strcspn(label.start, " ");
	const char *end = label.start + strlen(name);

	if (find_word(label, name, true) == label.start && (is_gap(end) || (tag && end == second)))
		return true;
	if (!*second || !(tag || strchr(").", second[-1])))
		return false;
	label = trim((struct span){ second, label.end });
	end = label.start + strlen(name);
	return find_word(label, name, true) == label.start && (end == label.end || is_gap(end));
}

static enum match match_label(const struct question *question, const char *text, const char *answer)
{
	const char *name = spell_out(answer), *button = strchr(question->text, '<');
	struct span label = span_of(text);

	if (!strcmp(text, answer))
		return SAME;
	if (equals(label, answer) || equals(label, name))
		return BUT_FOR_CASE;
	/* A message has nothing to choose. */
	if (!strcmp(name, "yes") && equals(label, "ok") && question->mark_count == 1 && button &&
	    !strchr(button + 1, '<'))
		return BUT_FOR_CASE;
	if (is_a_field(label, name, false) ||
	    is_a_field(label, answer, is_full_screen(question->screen)))
		return FIELD;
	if (find_word(label, name, true) != text)
		return NO_MATCH;
	/* "No, thanks" is a no, and "No backup" is not. */
	return text[strlen(name)] == ',' || (text[strlen(name)] == ' ' && name == answer) ?
	       START : NO_MATCH;
}

/* Whether the answer stands on the row of a mark, or of the buttons. */
static bool stands_beside(const struct question *question, const char *answer)
{
	for (const struct part *part = question->parts; part < question->end; part++) {
		bool marked = is_full_screen(question->screen) && *trim(part->text).start == '<';

		for (int i = 0; i < question->mark_count; i++)
			marked |= question->marks[i].part == part &&
				  !find_word(span_of(question->marks[i].label), answer, true);
		if (marked && find_word(part->text, answer, true))
			return true;
	}
	return false;
}

/* Left, Right and Tab may mean anything to a list, so they need a reason. */
static const char *choose_directions(const struct question *question, const char *answer)
{
	if (!stands_beside(question, spell_out(answer)))
		return "Down Up";
	return is_full_screen(question->screen) ? "Tab Down Up" : "Right Left Down Up";
}

void begin_search(struct search *search, const struct question *question, const char *answer)
{
	search->directions = choose_directions(question, answer);
	search->steps = 0;
	search->best = NO_MATCH;
	search->returning = false;
	for (int i = 0; i < MAX_MARKS; i++)
		memcpy(search->fixed[i], question->marks[i].label, LABEL_MAX);
	for (int i = question->mark_count > 1 ? question->mark_count : 0; i < MAX_MARKS; i++)
		*search->fixed[i] = '\0';
}

/* Of several marks, any may be mere decoration, until it has been seen to move. */
static bool is_in_doubt(struct search *search, const struct question *question,
			const struct mark *mark)
{
	bool doubt = false;

	for (int i = 0; i < MAX_MARKS; i++) {
		if (!is_marked(question, search->fixed[i]))
			*search->fixed[i] = '\0';
		doubt |= !strcmp(search->fixed[i], mark->label);
	}
	return doubt && !is_under_cursor(question, mark);
}

/* Returns the mark if it is the choice. A lesser match must wait until all have been seen. */
static const struct mark *weigh_marks(struct search *search, const struct question *question,
				      const char *answer)
{
	for (const struct mark *mark = question->marks;
	     mark < question->marks + question->mark_count; mark++) {
		int match = match_label(question, mark->label, answer);
		bool sure = match == SAME || (match == BUT_FOR_CASE && is_yes_or_no(answer)) ||
			    (search->returning && !strcmp(mark->label, search->label));

		if ((!is_in_doubt(search, question, mark) && sure) || mark->boxed)
			return mark;
		if (match > search->best) {
			search->best = match;
			search->ambiguous = false;
			memcpy(search->label, mark->label, sizeof(search->label));
		}
		search->ambiguous |= match && match == search->best &&
				     strcmp(mark->label, search->label);
	}
	return NULL;
}

/* Whether this direction has come to the end of the list, or round to where it has been. */
static bool is_exhausted(struct search *search, uint64_t marks)
{
	for (int i = 0; i < search->steps; i++)
		if (search->seen[i] == marks)
			return true;
	search->seen[search->steps++] = marks;
	return false;
}

const char *search_on(struct search *search, const struct question *question, const char *answer,
		      const char **why)
{
	const struct mark *mark = weigh_marks(search, question, answer);

	*why = "this is a check list, which needs --keys";
	if (mark)
		return mark->boxed ? NULL : "Enter";
	*why = "no choice is marked here";
	if (!question->mark_count)
		return NULL;
	if (!is_exhausted(search, digest_marks(question)))
		return search->directions;

	search->directions = strchrnul(search->directions, ' ');
	search->directions += *search->directions == ' ';
	search->steps = 0;
	if (!*search->directions) {
		*why = search->returning ? "the screen does not show which choice is marked" :
		       search->best ? "the answer fits more than one of these choices" :
				      "the answer is not one of these choices";
		if (!search->best || search->ambiguous || search->returning)
			return NULL;
		search->returning = true;
		search->directions = choose_directions(question, answer);
	}
	return search_on(search, question, answer, why);
}
