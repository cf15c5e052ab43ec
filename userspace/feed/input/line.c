// SPDX-License-Identifier: GPL-2.0-only
/* A prompt that reads a whole line, which the terminal edits. */
#include <string.h>

#include "input.h"

struct action give_line(struct input *input)
{
	struct action action = type(input, ANSWER_MAX);

	stpcpy(input->keys + input->typed, "\n");
	action.finished = true;
	return action;
}
