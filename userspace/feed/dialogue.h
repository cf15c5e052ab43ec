/* SPDX-License-Identifier: GPL-2.0-only */
/* Deciding what to type, and when. Nothing here reads a clock or makes a system call. */
#ifndef DIALOGUE_H
#define DIALOGUE_H

#include "input/input.h"

/* The most keys that are pressed to find a choice, or to empty a field. */
#define MAX_PRESSES	10000

/* The number that the prompt last showed. */
struct countdown {
	uint64_t words;		/* a hash of the letters before it */
	double number;
	bool falling;
};

struct dialogue {
	struct screen *screen;
	struct answers *answers;
	struct view question, before, now;
	struct last_key last;
	struct input input;
	bool answering;
	bool took_one_key;	/* of an answer that had more */
	uint64_t words, line;	/* of the prompt: its letters, and all of it */
	double words_since, line_since, waiting_since, cpu_then;
	struct countdown countdown;
	bool may_interrupt;	/* a rule presses Ctrl-C, which needs no reader */
	double typed_at;
	size_t typed_size;
	bool waited;		/* at the last look */
	bool unseen;		/* the command waits in a way that cannot be seen */
	bool stalled;
};

void open_dialogue(struct dialogue *dialogue, struct screen *screen, struct answers *answers);
struct action step(struct dialogue *dialogue, const struct tty_state *tty);
/* Whether a command that went on now would have done so without its answer. */
bool is_cut_short(const struct dialogue *dialogue);

#endif
