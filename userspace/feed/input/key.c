// SPDX-License-Identifier: GPL-2.0-only
/* A prompt in raw mode, until its first key has shown that it wants more. */
#include <string.h>

#include "input.h"

struct action give_key(struct input *input)
{
	const char *text = input->answer.text;
	const struct view *now = input->now;

	if (!input->presses)
		return type(input, character_size(text));
	if (digest_words(now) != digest_words(input->before))
		return FINISH;
	if (input->quiet < NO_REDRAW)
		return WAIT;
	if (is_yes(text) && input->prompt.yes && !*input->prompt.yes)
		return press(input, "Enter", true);
	/* The question takes this key, so the command asks again, or is at work. */
	if (is_yes_or_no(text) &&
	    (now->changed ? input->prompt.yes_or_no :
			    input->prompt.offers_keys && input->tty->activity.wait <= LISTENING))
		return FINISH;
	if (input->quiet < NO_RESPONSE)
		return WAIT;
	return STOP("the answer had no effect, and Enter would take a default");
}
