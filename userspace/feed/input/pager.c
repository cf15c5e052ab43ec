// SPDX-License-Identifier: GPL-2.0-only
/* A pager, which is paged to its end and uses no answer. */
#include "input.h"

struct action turn_page(struct input *input)
{
	return press(input, contains(input->now->typed, "(END)") ? "q" : "Space", true);
}
