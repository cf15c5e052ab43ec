// SPDX-License-Identifier: GPL-2.0-only
/* Pressing and typing, and an answer that is only names of keys. */
#include <stdio.h>
#include <string.h>

#include "feed/term/keys.h"
#include "input.h"

struct action press(struct input *input, const char *names, bool last)
{
	read_key(names, input->now->screen->application_keys, input->keys);
	return (struct action){ .keys = input->keys, .finished = last };
}

struct action type(struct input *input, size_t size)
{
	input->typed += snprintf(input->keys, sizeof(input->keys), "%.*s", (int)size,
				 input->answer.text + input->typed);
	return (struct action){ .keys = input->keys };
}

struct action give_keys(struct input *input)
{
	const char *names = input->answer.text + input->typed;

	input->typed = read_key(names, false, input->keys) - input->answer.text;
	return press(input, names, !input->answer.text[input->typed]);
}
