// SPDX-License-Identifier: GPL-2.0-only
/* A prompt in raw mode, until its first key has shown that it wants more. */
#include <string.h>

#include "input.h"

/* Whether a yes or a no was accepted, although the screen has the same words as before. */
static bool took_yes_or_no(const struct input *input)
{
	/* The command has drawn the same question again, for its next item. */
	if (input->now->changed)
		return input->prompt.yes_or_no;
	/* It offered this key, and may now be at work while it polls for others. */
	return input->prompt.offers_keys && input->tty->activity.wait <= POLLING_WITH_TIMEOUT;
}

struct action give_key(struct input *input)
{
	const char *text = input->answer.text;
	const struct view *now = input->now;

	if (!input->presses)
		return type(input, character_size(text));
	if (hash_words(now) != hash_words(input->before))
		return FINISH;
	if (input->quiet < NO_REDRAW)
		return WAIT;
	if (is_yes(text) && input->prompt.yes && !*input->prompt.yes)
		return press(input, "Enter", true);
	if (is_yes_or_no(text) && took_yes_or_no(input))
		return FINISH;
	if (input->quiet < NO_RESPONSE)
		return WAIT;
	return STOP("the answer had no effect, and Enter would take a default");
}
