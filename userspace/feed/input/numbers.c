// SPDX-License-Identifier: GPL-2.0-only
/* A numbered menu, where the label of an item stands for its number. */
#include <stdio.h>

#include "input.h"

const char *replace_label(struct input *input)
{
	const struct view *view = input->question;
	const char *answer = input->answer.text;
	struct span text = input->prompt.text;
	int count = 0;

	for (const struct span *line = view->lines; line->end < text.end; line++) {
		struct span rest = *line, number, label;

		while (line->start >= text.start && take_item(&rest, &number, &label)) {
			if (equals(number, answer))
				return NULL;
			if ((equals(label, answer) || equals(label, spell_out(answer))) && !count++)
				snprintf(input->number, sizeof(input->number), "%.*s",
					 (int)(number.end - number.start), number.start);
		}
	}
	if (count)
		input->answer.text = input->number;
	return count > 1 ? "the answer fits more than one of these choices" : NULL;
}
