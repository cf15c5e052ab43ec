/* SPDX-License-Identifier: GPL-2.0-only */
/* The items of a menu or a numbered list, and which of them an answer names. */
#ifndef ITEMS_H
#define ITEMS_H

#include "view.h"

/* This is a scale of how well an answer matches a label, from worst to best. */
enum match_quality {
	LABEL_MISMATCH,
	LABEL_PREFIX,		/* the answer is the label's first words */
	LABEL_NAME,		/* it is the label without a number, tag or hint */
	LABEL_OTHER_CASE,	/* it is the whole label, in another letter case */
	LABEL_EXACT,		/* it is exactly the label */
	LABEL_NUMBER,		/* it is the item's number */
};

/* If @tag, the label's first word may be a tag, as in the menus of dialog(1). */
enum match_quality match_label(struct span label, const char *answer, bool tag);
/* Removes the first item from @span, if it starts with one. */
bool take_item(struct span *span, struct span *number, struct span *label);
/* Whether @line starts with an item, such as "2) React". */
bool is_item(struct span line);
/* Returns how many items in @list are the best match for @answer, and the @number of one. */
int find_item(const struct view *view, struct span list, const char *answer, struct span *number);
/* Whether @answer has only the numbers of items, as "2", "1 3" and "1,3-5" may. */
bool are_item_numbers(const struct view *view, struct span list, const char *answer);

#endif
