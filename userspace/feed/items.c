// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include "items.h"

static bool is_gap(const char *at)
{
	if (*at != ' ')
		return is_one_of(at, ":).") && at[1] == ' ';
	at++;
	return is_one_of(at, " (") || (is_one_of(at, "-–—") && at[character_size(at)] == ' ');
}

/* A label may have a number before its name, or any @tag, and a hint after it. */
static bool is_a_field(struct span label, const char *name, bool tag)
{
	const char *second = label.start + strcspn(label.start, " ");
	const char *end = label.start + strlen(name);

	if (find_word(label, name, true) == label.start && (is_gap(end) || (tag && end == second)))
		return true;
	if (second >= label.end || !(tag || strchr(").", second[-1])))
		return false;
	label = trim((struct span){ second, label.end });
	end = label.start + strlen(name);
	return find_word(label, name, true) == label.start && (end == label.end || is_gap(end));
}

enum likeness match_label(struct span label, const char *answer, bool tag)
{
	const char *name = spell_out(answer), *end = label.start + strlen(name);

	if (equals(label, answer))
		return contains(label, answer) ? SAME : BUT_FOR_CASE;
	if (equals(label, name))
		return BUT_FOR_CASE;
	if (is_a_field(label, name, false) || is_a_field(label, answer, tag))
		return NAME;
	/* "No, thanks" is a no, and "No backup" is not. */
	return find_word(label, name, true) == label.start &&
	       (*end == ',' || (*end == ' ' && name == answer)) ? START : UNLIKE;
}

static bool is_item_number(struct span number, const char *start, const char *end)
{
	return number.start < number.end && number.end + 2 < end &&
	       strspn(number.start, "0123456789") == (size_t)(number.end - number.start) &&
	       (number.start == start || strchr(" [(", number.start[-1])) &&
	       ((strchr(").]:", *number.end) && number.end[1] == ' ') ||
		(!strncmp(number.end, " - ", 3) && number.start == start));
}

/* A line may hold several, as bash's select prints them. Then each has a bracket. */
static bool take_item(struct span *span, struct span *number, struct span *label)
{
	struct span line = trim(*span), rest = line, next;

	*number = take_word(&rest);
	if (!is_item_number(*number, line.start, line.end))
		return false;
	label->start = number->end + 2;
	do
		next = take_word(&rest);
	while (next.start < next.end &&
	       !(is_item_number(next, line.start, line.end) && *next.end == ')' &&
		 next.start[-1] == ' '));
	*label = trim((struct span){ label->start, MAX(label->start, next.start) });
	span->start = next.start;
	return true;
}

bool is_item(struct span line)
{
	struct span number, label;

	return take_item(&line, &number, &label);
}

int find_item(const struct view *view, struct span list, const char *answer, struct span *number)
{
	enum likeness best = START;
	int count = 0;

	for (const struct span *line = view->lines; *answer && line->end < list.end; line++) {
		struct span rest = *line, its_number, label;

		while (line->start >= list.start && take_item(&rest, &its_number, &label)) {
			enum likeness likeness = equals(its_number, answer) ? NUMBER :
						 match_label(label, answer, false);

			if (likeness < best)
				continue;
			count = likeness > best ? 1 : count + 1;
			best = likeness;
			*number = its_number;
		}
	}
	return best == NUMBER ? 1 : count;
}
