// SPDX-License-Identifier: GPL-2.0-only
/* Parses numbered lists, and compares an answer with the label of an item. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "items.h"

/* Whether @at starts a separator between a label's name and its hint, such as ": " or " - ". */
static bool is_hint_separator(const char *at)
{
	if (*at != ' ')
		return is_one_of(at, ":).") && at[1] == ' ';
	at++;
	return is_one_of(at, " (") || (is_one_of(at, "-–—") && at[character_size(at)] == ' ');
}

/* A label may have a number before its name, or any @tag, and a hint after it. */
static bool has_name(struct span label, const char *name, bool tag)
{
	const char *second = label.start + strcspn(label.start, " ");
	const char *end = label.start + strlen(name);

	if (find_word(label, name, true) == label.start &&
	    (is_hint_separator(end) || (tag && end == second)))
		return true;
	if (second >= label.end || !(tag || strchr(").", second[-1])))
		return false;
	label = trim((struct span){ second, label.end });
	end = label.start + strlen(name);
	return find_word(label, name, true) == label.start &&
	       (end == label.end || is_hint_separator(end));
}

enum match_quality match_label(struct span label, const char *answer, bool tag)
{
	const char *name = spell_out(answer), *end = label.start + strlen(name);

	if (equals(label, answer))
		return contains(label, answer) ? LABEL_EXACT : LABEL_OTHER_CASE;
	if (equals(label, name))
		return LABEL_OTHER_CASE;
	if (has_name(label, name, false) || has_name(label, answer, tag))
		return LABEL_NAME;
	/* "No, thanks" is a no, and "No backup" is not. */
	if (find_word(label, name, true) != label.start)
		return LABEL_MISMATCH;
	if (*end == ',' || (*end == ' ' && name == answer))
		return LABEL_PREFIX;
	return LABEL_MISMATCH;
}

static bool is_item_number(struct span number, const char *start, const char *end)
{
	return number.start < number.end && number.end + 2 < end &&
	       strspn(number.start, "0123456789") == (size_t)(number.end - number.start) &&
	       (number.start == start || strchr(" [(", number.start[-1])) &&
	       ((strchr(").]:", *number.end) && number.end[1] == ' ') ||
		(!strncmp(number.end, " - ", 3) && number.start == start));
}

/* A line may have several items, as in "1) a 3) c" or, if they count up, "1: a 2: b". */
static bool starts_next_item(struct span number, struct span previous, struct span line)
{
	if (!is_item_number(number, line.start, line.end) || number.start[-1] != ' ')
		return false;
	if (*number.end == ')')
		return true;
	return *number.end == *previous.end &&
	       strtoul(number.start, NULL, 10) == strtoul(previous.start, NULL, 10) + 1;
}

bool take_item(struct span *span, struct span *number, struct span *label)
{
	struct span line = trim(*span), rest = line, next;

	*number = take_word(&rest);
	if (!is_item_number(*number, line.start, line.end))
		return false;
	label->start = number->end + 2;
	do
		next = take_word(&rest);
	while (next.start < next.end && !starts_next_item(next, *number, line));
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
	enum match_quality best = LABEL_PREFIX;
	int count = 0;

	for (const struct span *line = view->lines; *answer && line->end < list.end; line++) {
		struct span rest = *line, its_number, label;

		while (line->start >= list.start && take_item(&rest, &its_number, &label)) {
			enum match_quality quality = equals(its_number, answer) ? LABEL_NUMBER :
						 match_label(label, answer, false);

			if (quality < best)
				continue;
			count = quality > best ? 1 : count + 1;
			best = quality;
			*number = its_number;
		}
	}
	return best == LABEL_NUMBER ? 1 : count;
}

/* A line of description ends @list early, so the lines above it count too. */
static bool has_item_number(const struct view *view, struct span list, struct span number)
{
	for (const struct span *line = view->lines; line->end < list.end; line++) {
		struct span text = trim(*line), rest = text;

		while (rest.start < rest.end) {
			struct span word = take_word(&rest);

			if (is_item_number(word, text.start, text.end) &&
			    hash_text(0, word, NULL) == hash_text(0, number, NULL))
				return true;
		}
	}
	return false;
}

bool are_item_numbers(const struct view *view, struct span list, const char *answer)
{
	struct span rest = trim(span_of(answer));

	if (!is_alphanumeric(rest.start) || answer[strspn(answer, "0123456789 ,-")])
		return false;
	while (has_alphanumerics(rest))
		if (!has_item_number(view, list, take_word(&rest)))
			return false;
	return true;
}
