// SPDX-License-Identifier: GPL-2.0-only
/* Reading the choices that a prompt lists, and finding an answer among them. */
#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "choices.h"

#define OPENING_BRACKETS	"(["
#define CLOSING_BRACKETS	")]"
#define LIST_MAX		256
#define OR			" or "

static bool add_choice(struct choices *choices, struct span key, const char *label)
{
	if (choices->count == MAX_CHOICES)
		return false;
	choices->items[choices->count++] = (struct choice){ key, label };
	return true;
}

static bool is_one_character(struct span span)
{
	return span.start < span.end && span.start + character_size(span.start) == span.end;
}

/* If two keys differ only in case, the capital is usually the stronger one, as in [n]o, [N]one. */
static const struct choice *find_among(const struct choices *choices, const char *words)
{
	const struct choice *found = NULL;

	for (int i = 0; i < choices->count; i++) {
		const struct choice *choice = &choices->items[i];

		if (!is_among(choice->key, words))
			continue;
		if (!found || (isupper((unsigned char)*found->key.start) &&
			       islower((unsigned char)*choice->key.start)))
			found = choice;
	}
	return found;
}

/* In other languages the letter for yes comes first, as in [j/N]. */
static const struct choice *find_yes_choice(const struct choices *choices)
{
	const struct choice *yes = find_among(choices, YES_WORDS);

	if (!yes && choices->count >= 2 && is_among(choices->items[0].key, YES_LETTERS) &&
	    is_among(choices->items[1].key, NO_WORDS))
		return choices->items;
	return yes;
}

bool has_yes_and_no(const struct choices *choices)
{
	return find_yes_choice(choices) && find_among(choices, NO_WORDS);
}

/* Reads keys that have no separators, as in [Ynesfdaq?]. [NY] and [main] are only defaults. */
static bool read_packed_keys(struct choices *choices, struct span list)
{
	if (strncasecmp(list.start, "yn", 2) && (!equals(list, "ny") || contains(list, "NY")))
		return false;
	/* darcs shows only some of its keys, as [ynW...]. */
	while (ends_with_one_of(list, "."))
		list.end--;
	for (const char *at = list.start; at < list.end; at++)
		if ((!isalpha((unsigned char)*at) && *at != '?') ||
		    memchr(list.start, *at, at - list.start) ||
		    !add_choice(choices, (struct span){ at, at + 1 }, NULL))
			return false;
	return true;
}

/* Each item is one character or one word. Brackets may mark the default, as in ([y]/n). */
static bool read_items(struct choices *choices, struct span list)
{
	const char *separator = contains(list, ",") ? "," : "/|";

	while (list.start < list.end) {
		struct span item = { list.start, list.start }, rest;

		while (item.end < list.end && !strchr(separator, *item.end) &&
		       strncmp(item.end, OR, strlen(OR)))
			item.end++;
		/* Skip the separator, which is " or " if it starts with a space. */
		list.start = item.end + (*item.end == ' ' ? strlen(OR) : 1);
		item = trim(item);
		if (item.start == item.end)
			continue;
		rest = (struct span){ item.start + 1, item.end - 1 };
		if (*item.start == '[' && *rest.end == ']' &&
		    (is_one_character(rest) || is_among(rest, YES_OR_NO)))
			item = rest;
		if (!is_one_character(item) &&
		    hash_text(0, item, is_letter) != hash_text(0, item, NULL))
			return false;
		if (!add_choice(choices, item, NULL))
			return false;
	}
	return true;
}

/* Brackets also hold defaults and hints, such as [N/A], (user/repo) and (first, middle, last). */
static bool looks_like_choices(const struct choices *choices, struct span list, struct span prompt)
{
	bool question = contains(prompt, "?");
	int letters = 0, words = 0;

	for (int i = 0; i < choices->count; i++) {
		if (!is_one_character(choices->items[i].key))
			words++;
		else if (is_letter(choices->items[i].key.start))
			letters++;
	}
	if (words)
		return question && words + letters >= 3 && !contains(list, ",");
	return letters >= 3 || (letters == 2 && question && !equals(list, "n/a"));
}

static const char *find_closing_bracket(const char *at, const char *end)
{
	end = MIN(end, at + LIST_MAX);
	for (int depth = 0; at < end; at++) {
		if (strchr(OPENING_BRACKETS, *at))
			depth++;
		else if (strchr(CLOSING_BRACKETS, *at))
			depth--;
		if (!depth)
			return at;
	}
	return NULL;
}

/* Whether a list starts at @at. Without brackets of its own it must have a yes and a no. */
static bool read_list(struct choices *choices, const char *at, struct span prompt)
{
	bool bracketed = strchr(OPENING_BRACKETS, *at);
	struct span list = { at, at };

	if (bracketed)
		list = (struct span){ at + 1, find_closing_bracket(at, prompt.end) };
	else if (at == prompt.start || strchr(" " OPENING_BRACKETS, at[-1]))
		while (list.end < MIN(prompt.end, at + LIST_MAX) &&
		       !strchr(" ,:?" CLOSING_BRACKETS, *list.end))
			list.end++;
	if (!list.end || list.end - list.start < 2)
		return false;
	choices->count = 0;
	if (bracketed && read_packed_keys(choices, list))
		return true;
	choices->count = 0;
	return (bracketed || contains(list, "/")) && read_items(choices, list) &&
	       (has_yes_and_no(choices) ||
		(bracketed && looks_like_choices(choices, list, prompt)));
}

/* Adds a choice if the bracket at @at encloses a key: [e]dit, A(u)to or [Y] Yes, not file(s). */
static void read_marked_key(struct choices *choices, const char *at, struct span prompt)
{
	struct span rest = { at + 1, prompt.end }, key = take_word(&rest);
	const char *label = at, *after = key.end + 1;

	if (key.start != at + 1 || key.end - key.start > 2 || !has_letters(key) ||
	    after >= prompt.end || !strchr(CLOSING_BRACKETS, *key.end))
		return;
	while (label > prompt.start && isalpha((unsigned char)label[-1]))
		label--;
	if (label == at && *after == ' ' && *at == '[' && is_one_character(key)) {
		after++;
		label = after;
	}
	if (!is_letter(after) && (label >= at || equals(key, "s")))
		return;
	if (!choices->count)
		choices->text = (struct span){ label < at ? label : at, prompt.end };
	add_choice(choices, key, label);
}

struct choices find_choices(struct span prompt)
{
	struct choices list = {}, marked = {}, candidate, *found;
	struct span before;

	for (const char *at = prompt.start; at < prompt.end; at++) {
		if (read_list(&candidate, at, prompt) && !is_quoted(at, prompt)) {
			list = candidate;
			list.text = (struct span){ at, prompt.end };
			at = list.items[list.count - 1].key.end;
		} else if (strchr(OPENING_BRACKETS, *at) && !is_quoted(at, prompt)) {
			read_marked_key(&marked, at, prompt);
		}
	}
	found = list.count || marked.count < 2 ? &list : &marked;
	if (!found->count)
		return *found;
	/* "A file name, or (s)kip or (q)uit" takes more than it lists. */
	before = (struct span){ prompt.start, found->text.start };
	if (before.end - before.start >= (ptrdiff_t)strlen(OR) &&
	    !strncmp(before.end - strlen(OR), OR, strlen(OR)) && !has_yes_and_no(found))
		found->count = 0;
	return *found;
}

/*
 * If @answer is the first words of @label, ignoring the brackets around its key, this returns the
 * text that follows those words. Otherwise it returns NULL.
 */
static const char *skip_label_words(const char *label, const char *answer)
{
	for (; *label; label++) {
		if (strchr(OPENING_BRACKETS CLOSING_BRACKETS, *label))
			continue;
		if (!*answer)
			break;
		if (strncasecmp(label, answer, 1))
			return NULL;
		answer++;
	}
	if (*answer || is_letter(label))
		return NULL;
	return label;
}

/*
 * Returns how many labels match @answer equally well, and stores one of them in @found. A whole
 * label wins over one that goes on, so "skip" names (s)kip and not (S)kip all.
 */
static int find_label(const struct choices *choices, const char *answer,
		      const struct choice **found)
{
	int whole = 0, partial = 0;

	for (int i = 0; *answer && i < choices->count; i++) {
		const struct choice *choice = &choices->items[i];
		const char *rest = choice->label ? skip_label_words(choice->label, answer) : NULL;

		if (!rest)
			continue;
		if (*rest == ' ' && is_letter(rest + 1) && strncmp(rest, OR, strlen(OR))) {
			partial++;
			if (!whole)
				*found = choice;
		} else {
			whole++;
			*found = choice;
		}
	}
	return whole ?: partial;
}

const struct choice *find_choice(const struct choices *choices, const char *answer)
{
	const struct choice *yes = find_yes_choice(choices), *end = choices->items + choices->count;
	const struct choice *labelled = NULL;
	int labels = find_label(choices, answer, &labelled);

	for (const struct choice *choice = choices->items; choice < end; choice++)
		if (equals(choice->key, answer))
			return choice;
	if (labels)
		return labels == 1 ? labelled : NULL;
	if (is_no(answer) && yes)
		return find_among(choices, NO_WORDS);
	/* Translated programs take y too, but an English one would read "si" as its key s. */
	if (is_yes(answer) && yes &&
	    (is_among(span_of(answer), "y|yes") || !strncasecmp(answer, yes->key.start, 1)))
		return yes;
	return NULL;
}

bool allows_answer(const struct choices *choices, const char *answer)
{
	if (!choices->count || !*answer || find_choice(choices, answer))
		return true;
	/* The letters may be only units or axes, as in "Size (K/M/G)". */
	if (isdigit((unsigned char)*skip_prefix(answer, "-")) && !has_yes_and_no(choices))
		return true;
	if (contains(choices->text, "...]") && is_one_character(span_of(answer)))
		return true;
	/* A remark may add to the list, as in "[y/n], or q to quit". */
	return !choices->items->label && find_word(choices->text, answer, true);
}
