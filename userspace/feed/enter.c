// SPDX-License-Identifier: GPL-2.0-only
/* Telling a prompt that only waits for Enter from one where Enter chooses a default. */
#include <string.h>

#include "enter.h"
#include "items.h"

#define SENTENCE_ENDS	".!:"
#define REQUEST_WORDS	"please|press|hit|the|enter|return|any|key|now"
#define CONDITIONS	"when|once|after|if"
#define CONTINUE_WORDS	"continue|proceed|go|start|begin|install|confirm|accept|agree|view|read|" \
			"review|open|retry|return|finish|close|exit|quit|reboot|restart"
#define CANCELLING	"abort|cancel|stop|interrupt"
#define CANCEL_KEYS	"or|press|hit|ctrl|control|c|d|n|q|esc|escape|any|other|key|to"
#define ASKING_FOR_TEXT	"type|enter|choose|select|pick|input|specify|give|provide|name|or"

bool asks_for_enter(struct span line)
{
	struct span clause = last_clause(line, SENTENCE_ENDS), rest = clause;

	return has_word(take_word(&rest), "press|hit|please") && has_word(clause, "press|hit") &&
	       has_word(rest, "enter|return|any key") &&
	       !has_word(rest, "help|default*|skip|keep|for|and press");
}

/* Returns the part of @text that follows its first words, for as long as they are among @words. */
static struct span skip_words(struct span text, const char *words)
{
	for (struct span rest = text; has_word(take_word(&rest), words);)
		text = rest;
	return text;
}

/* Where a second possibility begins, as in "to continue, or Ctrl-C to cancel". */
static const char *find_alternative(struct span text)
{
	const char *at = text.start;

	while (at < text.end && !strchr(",;(", *at) && strncmp(at, " or ", 4))
		at++;
	return at;
}

static bool only_cancels(struct span alternative)
{
	struct span rest = skip_words(alternative, CANCEL_KEYS), verb = take_word(&rest);

	return verb.start == verb.end ||
	       (has_word(verb, CANCELLING "|quit|exit|wait") && !has_word(rest, ASKING_FOR_TEXT));
}

/* Whether some sentence of @text asks for a value, or the text runs on into an alternative. */
static bool asks_for_text(struct span text)
{
	if (is_item(text) || ends_with_one_of(text, ",") ||
	    (contains(text, "?") && has_word(text, OPEN_QUESTIONS)))
		return true;
	while (has_letters(text)) {
		struct span sentence = last_clause(text, SENTENCE_ENDS ",");
		struct span rest = skip_words(sentence, "please|you|can|may|now");

		if (has_word(take_word(&rest), ASKING_FOR_TEXT))
			return true;
		text.end = sentence.start;
	}
	return false;
}

bool offers_only_enter(struct span line, struct span above)
{
	struct span request = last_clause(line, SENTENCE_ENDS);
	struct span before = { line.start, request.start };
	struct span purpose = skip_words(request, REQUEST_WORDS), link, verb;
	struct span alternative = { find_alternative(purpose), purpose.end };

	if (!asks_for_enter(line) || !only_cancels(alternative) || asks_for_text(before) ||
	    asks_for_text(above))
		return false;
	purpose.end = alternative.start;
	link = take_word(&purpose);
	verb = take_word(&purpose);
	if (link.start == link.end || has_word(link, CONDITIONS))
		return true;
	if (!equals(link, "to") || has_word(verb, CANCELLING))
		return false;
	if (has_word(verb, CONTINUE_WORDS))
		return true;
	/* Any other action may be a field's default, as in "Disk: press Enter to erase all". */
	return !has_letters(before) && !ends_with_one_of(line, ":>");
}
