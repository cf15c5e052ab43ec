/* SPDX-License-Identifier: GPL-2.0-only */
/* Typing one answer. Each kind of prompt has a file, whose function returns the next keys. */
#ifndef INPUT_H
#define INPUT_H

#include "feed/rules.h"

#define ITEM_KEY_MAX	15

/* This is a scale of how long the screen has stayed unchanged, from shortest to longest. */
enum quiet_time {
	TOO_SOON,	/* the command may not have handled the last key yet */
	SETTLED,	/* it has handled the key */
	NO_REDRAW,	/* an event loop that draws on a timer would have drawn by now */
	NO_RESPONSE,	/* the key has probably had no effect */
	LONG_SILENCE,	/* twice as long as that */
};

/* What the session must do next. */
struct action {
	const char *keys;	/* the bytes to type, or NULL */
	const char *stop;	/* why the command must be killed, or NULL */
	bool began, finished;	/* this is the first or the last action of an answer */
	bool stalled;		/* the command has long been waiting for keys, with no question */
};

#define WAIT		((struct action){})
#define FINISH		((struct action){ .finished = true })
#define STOP(why)	((struct action){ .stop = why })

/* The search of a menu for a choice. A state is a hash of the screen and its selection. */
struct search {
	const char *directions;	/* the names of the keys to try, with the current one first */
	unsigned int steps;	/* how often the current key has been pressed */
	uint64_t origin;	/* the state before the first of those presses */
	uint64_t checkpoint;	/* a later state, which reveals a cycle if it recurs */
	char fixed[MAX_MARKS][LABEL_MAX];	/* marks that have never been seen to move */
	int best;		/* the quality of the best match so far */
	char label[LABEL_MAX];	/* the label of that match */
	bool ambiguous;		/* another label matches equally well */
	bool returning;		/* all choices have been seen, and we are going back to the best */
	bool key_pending;	/* a key has had no effect so far, but may still have one */
	uint64_t found;		/* the state in which the choice was first seen selected, or 0 */
};

/* The progress of one answer. */
struct input {
	struct answer answer;
	struct prompt prompt;	/* its spans point into @question */
	const struct view *question, *before, *now;	/* as in struct dialogue */
	const struct tty_state *tty;
	enum quiet_time quiet;

	int presses;		/* the keys sent since the prompt's kind was decided */
	size_t typed;		/* how many bytes of the answer have been sent */
	bool clearing;		/* a field's default is being erased */
	size_t room;		/* letters and digits before the caret while the field was empty */
	struct search search;
	char item_key[ITEM_KEY_MAX + 1];	/* the number or letter of the answer's item */
	char keys[ANSWER_MAX + 2];		/* the buffer for action.keys */
};

/* keys.c */
/* Presses the first key in @names. @last means that this completes the answer. */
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
