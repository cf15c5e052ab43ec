/* SPDX-License-Identifier: GPL-2.0-only */
/* The choices that a prompt lists: [y,n,q], (yes/no), [Ynesfdaq?] or [y]es/[n]o/[e]dit. */
#ifndef CHOICES_H
#define CHOICES_H

#include "text.h"

#define MAX_CHOICES	32

struct choice {
	struct span key;	/* what to type */
	const char *label;	/* where its name starts, as in [e]dit, or NULL */
};

struct choices {
	struct choice items[MAX_CHOICES];
	int count;		/* 0 if the prompt lists none */
	struct span text;	/* from the list to the end of the prompt */
};

struct choices find_choices(struct span prompt);
bool has_yes_and_no(const struct choices *choices);
/* Returns the choice that @answer names, or NULL if it names none or is ambiguous. */
const struct choice *find_choice(const struct choices *choices, const char *answer);
/* Whether @answer may be typed. A command that reads one letter would misread any other word. */
bool allows_answer(const struct choices *choices, const char *answer);

#endif
