/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides what to type, and when. Nothing here reads a clock or makes a system call. */
#ifndef DIALOGUE_H
#define DIALOGUE_H

#include "input/input.h"

/* The most keys that are pressed to find a choice, or to empty a field. */
#define MAX_PRESSES	10000

/* The number that the prompt last showed. */
struct countdown {
	uint64_t words;		/* a hash of the letters before the number */
	double number;
	bool falling;		/* the number was lower than the one before it */
};

/* Times are in seconds, on the clock of struct tty_state. */
struct dialogue {
	struct screen *screen;
	struct answers *answers;
	struct view question;	/* the screen when the current answer was chosen */
	struct view before;	/* the screen when the last key was sent */
	struct view now;	/* the latest screen while the answer is being typed */
	struct last_key last;
	struct input input;
	bool answering;		/* an answer has begun, and is not complete */
	bool took_one_key;	/* the last prompt took only the first key of a longer answer */
	uint64_t words;		/* a hash of the prompt's letters */
	uint64_t line;		/* a hash of all of its characters */
	double words_since;	/* when @words last changed */
	double line_since;	/* when @line last changed */
	double waiting_since;	/* when the command began to wait, or 0 just after a key */
	double cpu_then;	/* the command's CPU time at @waiting_since */
	struct countdown countdown;
	bool may_interrupt;	/* a rule presses Ctrl-C, which works even if nothing is reading */
	double typed_at;	/* when the last keys were sent */
	size_t typed_size;	/* their size in bytes, or 0 once they have been read */
	bool waited;		/* the command was waiting at the previous step */
	bool unseen;		/* it asked the current question without a wait that /proc shows */
	bool stalled;		/* the user has been told that it may be waiting for keys */
};

void open_dialogue(struct dialogue *dialogue, struct screen *screen, struct answers *answers);
/* Advances the dialogue by one observation of the terminal, and returns what to do. */
struct action step(struct dialogue *dialogue, const struct tty_state *tty);
/* Whether the command, if it continued now, would do so without the whole of its answer. */
bool is_cut_short(const struct dialogue *dialogue);

#endif
