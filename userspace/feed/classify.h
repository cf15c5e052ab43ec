/* SPDX-License-Identifier: GPL-2.0-only */
/* What kind of prompt a view shows, and what it takes. */
#ifndef CLASSIFY_H
#define CLASSIFY_H

#include "choices.h"
#include "view.h"
#include "waiting.h"

/* A KEY prompt may prove to be a FIELD, a HIDDEN one or a MENU, once it has had a key. */
enum kind { LINE, KEY, FIELD, HIDDEN, MENU, PAGER, TEXT_EDITOR };

/* How strongly the screen suggests a question. It matters if the command may be at work. */
enum confidence {
	NO_SIGN,
	OPEN_LINE,	/* a line has been left unfinished */
	FAINT,		/* it gives an order, or a finished line ends in a colon */
	LIKELY,		/* the cursor follows a sign such as ':' */
	PLAIN,		/* it asks in words, or shows a widget */
	CERTAIN,	/* a line editor or a dialog has drawn it */
};

/* The spans and pointers are into the view's text. */
struct prompt {
	enum kind kind;
	enum confidence confidence;
	struct span text, title;	/* all of it, and the line that asks */
	struct span list;	/* numbered items and their heading, which end where it starts */
	uint64_t topic;		/* its first telling word, which prompts of one kind share */
	const char *yes;	/* the answer that agrees, or NULL if none can */
	const char *no;		/* the answer that declines, if @yes_or_no */
	bool yes_or_no;
	struct choices choices;
	bool blank;		/* the screen shows nothing new at all */
	bool visible;		/* something new on the screen could be a question */
	bool offers_keys;	/* it names them, as in [y/n] */
	bool hides;		/* the terminal shows nothing of a whole line */
	bool password;
	bool may_hide;		/* it is a password if it shows nothing of a key */
	bool repeats;		/* it has no subject, so it may be the last question again */
};

struct prompt classify(const struct view *view, const struct tty_state *tty);
/* What a KEY prompt is, given its views before and after the first key of @answer. */
enum kind reclassify(const struct prompt *prompt, const struct view *before,
		     const struct view *after, const char *answer, bool settled);
/* How many masks stand before the caret. */
size_t count_masks(const struct view *view);
bool agrees(const char *answer, const struct prompt *prompt);
/* Whether it asks for consent or for one of its listed choices, and not for a value. */
bool is_decision(const struct prompt *prompt);

#endif
