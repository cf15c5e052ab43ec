/* SPDX-License-Identifier: GPL-2.0-only */
/* Giving one answer. Each kind of prompt has a file, with one function that names the next keys. */
#ifndef INPUT_H
#define INPUT_H

#include "feed/rules.h"

#define ITEM_KEY_MAX	15

/* How long the command has had to draw the effect of the last key. */
enum quiet_time { TOO_SOON, SETTLED, NO_REDRAW, NO_RESPONSE, LONG_STILL };

struct action {
	const char *keys;	/* to type, or NULL */
	const char *stop;	/* why the command must be ended, or NULL */
	bool began, finished;	/* giving an answer; --trace reports both */
	bool stalled;		/* it has listened for long, and asks nothing */
};

#define WAIT		((struct action){})
#define FINISH		((struct action){ .finished = true })
#define STOP(why)	((struct action){ .stop = why })

/* The search of a menu for a choice. */
struct search {
	const char *directions;	/* the names of the keys to try, the present one first */
	unsigned int steps;	/* in this direction */
	uint64_t origin;	/* the state before the first of them */
	uint64_t landmark;	/* a state on the way, which shows a circle if it comes again */
	char fixed[MAX_MARKS][LABEL_MAX];	/* marks that have never been seen to move */
	int best;		/* how well any choice has matched */
	char label[LABEL_MAX];	/* of the best match */
	bool ambiguous;
	bool returning;		/* to the best match, since all have been seen */
	bool unanswered;	/* a key had no effect, which may yet come */
	uint64_t found;		/* the state in which the choice was first seen marked */
};

struct input {
	struct answer answer;
	struct prompt prompt;	/* its spans are into @question */
	const struct view *question, *before, *now;	/* @before is as of the last key */
	const struct tty_state *tty;
	enum quiet_time quiet;

	int presses;		/* since the prompt's kind was settled */
	size_t typed;		/* bytes of the answer */
	bool clearing;
	size_t room;		/* letters and digits before the caret while the field was empty */
	struct search search;
	char item_key[ITEM_KEY_MAX + 1];	/* the number or letter of what the answer names */
	char keys[ANSWER_MAX + 2];
};

/* keys.c */
/* Presses the first of @names. */
struct action press(struct input *input, const char *names, bool last);
/* Types the next @size bytes of the answer. */
struct action type(struct input *input, size_t size);
struct action give_keys(struct input *input);

struct action give_line(struct input *input);
struct action give_key(struct input *input);
struct action give_field(struct input *input);
struct action give_hidden(struct input *input);
struct action give_choice(struct input *input);
struct action turn_page(struct input *input);

#endif
