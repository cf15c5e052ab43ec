// SPDX-License-Identifier: GPL-2.0-only
/* A password in raw mode, which showed nothing of its first key. */
#include "input.h"

struct action give_hidden(struct input *input)
{
	if (input->answer.text[input->typed])
		return type(input, ANSWER_MAX);
	if (input->presses && input->quiet < NO_REDRAW)
		return WAIT;
	/* A code of a known length needs no Enter. */
	if (hash_words(input->now) != hash_words(input->before))
		return FINISH;
	return press(input, "Enter", true);
}
