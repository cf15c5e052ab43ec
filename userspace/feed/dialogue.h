/* SPDX-License-Identifier: GPL-2.0-only */
/* Deciding what to type, and when. Nothing here reads a clock or makes a system call. */
#ifndef DIALOGUE_H
#define DIALOGUE_H

#include "answers.h"
#include "keys.h"
#include "waiting.h"

/* The most keys that are pressed to find a choice, or to empty a field. */
#define MAX_PRESSES	10000

/* One look at the terminal. The screen holds all that was printed before it. */
struct sight {
	double now;
	struct activity activity;
	size_t unread;		/* keys that we typed, and it has not read */
	bool raw, echoes;
	bool relays;		/* it leaves its output unprocessed, as ssh -t does */
};

struct action {
	const char *keys;	/* to type, or NULL */
	const char *stop;	/* why the command must be ended, or NULL */
	bool began, finished;	/* giving an answer; --trace reports both */
	bool stalled;		/* it has listened for long, and asks nothing */
};

/* The search of a widget for a choice. */
struct search {
	const char *directions;	/* the names of the keys to try, the present one first */
	uint64_t seen[MAX_PRESSES];	/* in this direction */
	int steps;
	char fixed[MAX_MARKS][LABEL_MAX];	/* marks that have never been seen to move */
	int best;		/* how well any choice has matched */
	char label[LABEL_MAX];	/* of the best match */
	bool ambiguous;
	bool returning;		/* to the best match, since all have been seen */
};

/* One answer on its way in, a key at a time. */
struct giving {
	enum { DONE, PRESSING, SEEKING, PROBING, CLEARING, TYPING, BLIND } stage;
	struct answer answer;
	bool secret;
	size_t typed;		/* bytes of the answer */
	int presses;
	/* The screen at the last key. */
	uint64_t words, marks, field;
	char before[LABEL_MAX], after[LABEL_MAX];	/* on its line, about the caret */
	char empty[LABEL_MAX];	/* the line, before the answer was typed */
	struct search search;
	char keys[ANSWER_MAX + 2];
};

struct dialogue {
	struct answers *answers;
	struct question question;
	struct giving giving;
	uint64_t words, line;	/* of the prompt: its letters, and all of it */
	double words_since, line_since, waiting_since, cpu_then;
	double typed_at;
	size_t typed_size;
	bool waited;		/* at the last look */
	bool unseen;		/* the command waits in a way that cannot be seen */
	bool stalled;
};

/* How long the command has had to draw the effect of the last key. */
enum patience { TOO_SOON, SETTLED, NO_REDRAW, NO_RESPONSE };

/* dialogue.c */
void open_dialogue(struct dialogue *dialogue, struct screen *screen, struct answers *answers);
struct action step(struct dialogue *dialogue, const struct sight *sight);

/* giving.c */
struct action stop_because(const char *why);
struct action begin_giving(struct giving *giving, struct question *question, struct answer answer,
			   const struct sight *sight);
struct action go_on_giving(struct giving *giving, struct question *question,
			   const struct sight *sight, enum patience patience);
/* Whether a command that went on now would have done so without its answer. */
bool is_cut_short(const struct giving *giving);

/* choices.c */
void begin_search(struct search *search, const struct question *question, const char *answer);
/* The name of the next key, which is Enter on the choice; or NULL, and then @why is set. */
const char *search_on(struct search *search, const struct question *question, const char *answer,
		      const char **why);

#endif
