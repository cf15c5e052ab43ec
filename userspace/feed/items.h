/* SPDX-License-Identifier: GPL-2.0-only */
/* The items of a menu or a numbered list, and which of them an answer names. */
#ifndef ITEMS_H
#define ITEMS_H

#include "view.h"

enum likeness { UNLIKE, START, NAME, BUT_FOR_CASE, SAME, NUMBER };

/* In a dialog, the first word of a label may be a @tag. */
enum likeness match_label(struct span label, const char *answer, bool tag);
/* Whether it starts with an item, such as "2) React". */
bool is_item(struct span line);
/* Returns how many items in @list are named equally well, with the @number of one. */
int find_item(const struct view *view, struct span list, const char *answer, struct span *number);

#endif
