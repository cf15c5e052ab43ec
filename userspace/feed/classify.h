/* SPDX-License-Identifier: GPL-2.0-only */
/* What kind of prompt a view shows, and which answers it accepts. */
#ifndef CLASSIFY_H
#define CLASSIFY_H

#include "choices.h"
#include "view.h"
#include "waiting.h"

/* A KEY prompt may turn out to be a FIELD, a HIDDEN one or a MENU after its first key. */
enum prompt_kind {
	LINE,		/* it reads a whole line, in canonical mode */
	KEY,		/* it reads one key, in raw mode */
	FIELD,		/* it reads text in raw mode, and draws that itself */
	HIDDEN,		/* it reads text in raw mode, and shows nothing */
	MENU,		/* a list, a toggle or buttons, with one choice selected */
	PAGER,
	TEXT_EDITOR,
};

/*
 * This is a scale of how strongly the screen suggests a question, from least to most. Its values
 * are compared, so their order matters. It is used when the command may still be at work.
 */
enum confidence {
	NO_SIGN,
	OPEN_LINE,	/* a line has been left unfinished */
	FAINT,		/* it gives an instruction, or a finished line ends in a colon */
	LIKELY,		/* the cursor follows a sign such as ':' */
	PLAIN,		/* it asks in words, or shows a widget */
	CERTAIN,	/* a line editor or a dialog has drawn it */
};

/* The spans point into the view's text. */
struct prompt {
	enum prompt_kind kind;
	enum confidence confidence;
	struct span text;	/* the whole prompt */
	struct span title;	/* the line that asks the question */
	struct span list;	/* any numbered items just above @text, with their heading */
	uint64_t topic;		/* a hash of its first significant word, as in "Discard ...?" */
	const char *yes;	/* the answer that agrees ("" for Enter), or NULL if none can */
	const char *no;		/* the answer that declines, if @yes_or_no */
	bool yes_or_no;		/* it is a yes-or-no question */
	struct choices choices;
	bool numbered;		/* it asks for one of the items in @list */
	bool blank;		/* the screen shows nothing new at all */
	bool visible;		/* something new on the screen could be a question */
	bool offers_keys;	/* it lists its keys, as in [y/n] */
	bool hides;		/* it reads a whole line with echo turned off */
	bool password;		/* it hides typing, or its text asks for a secret */
	bool may_hide;		/* it counts as a password prompt if it does not show a key */
	bool repeats;		/* it names no subject, so it may be the last question again */
};

struct prompt classify(const struct view *view, const struct tty_state *tty);
/* Returns the real kind of a KEY prompt, from its views before and after @answer's first key. */
enum prompt_kind reclassify(const struct prompt *prompt, const struct view *before,
			    const struct view *after, const char *answer, bool settled);
/* Counts the masking characters, such as asterisks, just before the caret. */
size_t count_masks(const struct view *view);
/* Whether @answer means yes at this prompt. */
bool agrees(const char *answer, const struct prompt *prompt);
/* Whether the prompt asks for consent or for one of its listed choices, and not for a value. */
bool is_decision(const struct prompt *prompt);

#endif
