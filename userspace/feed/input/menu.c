// SPDX-License-Identifier: GPL-2.0-only
/* A menu, a toggle or buttons: one key at a time moves the mark to the answer's choice. */
#include <string.h>

#include "feed/items.h"
#include "input.h"

static enum match_quality match_mark(const struct view *view, const char *label, const char *answer)
{
	const char *button = strchr(view->text, '<');

	/* A message has nothing to choose. */
	if (is_yes(answer) && equals(span_of(label), "ok") && view->mark_count == 1 && button &&
	    !strchr(button + 1, '<'))
		return LABEL_OTHER_CASE;
	return match_label(span_of(label), answer, view->full_screen);
}

/* Left, Right and Tab may mean anything to a list, so the answer must stand beside a mark. */
static const char *choose_directions(const struct view *view, const char *answer)
{
	const char *name = spell_out(answer), *directions = "Down Up";

	for (int i = 0; i < view->line_count; i++) {
		struct span line = trim(view->lines[i]);
		bool marked = view->full_screen && *line.start == '<';

		if (!find_word(line, name, true))
			continue;
		for (const struct mark *mark = view->marks; mark < view->marks + view->mark_count;
		     mark++) {
			if (mark->row->line == i && !find_word(span_of(mark->label), name, true))
				marked = true;
			if (i >= mark->first_item->line && i < mark->row->line)
				directions = "Up Down";
		}
		if (marked)
			return view->full_screen ? "Tab Down Up" : "Right Left Down Up";
	}
	return directions;
}

static void start_search(struct search *search, const struct view *view, const char *answer)
{
	*search = (struct search){ .directions = choose_directions(view, answer) };
	for (int i = 0; view->mark_count > 1 && i < view->mark_count; i++)
		memcpy(search->fixed[i], view->marks[i].label, LABEL_MAX);
}

/* Of several marks, any may be mere decoration, until it has been seen to move. */
static bool may_be_decoration(struct search *search, const struct view *view,
			      const struct mark *mark)
{
	bool doubt = false;

	for (int i = 0; i < MAX_MARKS; i++) {
		if (!is_marked(view, search->fixed[i]))
			*search->fixed[i] = '\0';
		if (!strcmp(search->fixed[i], mark->label))
			doubt = true;
	}
	return doubt && !mark->under_cursor;
}

/* Returns the mark if it is the choice. A lesser match must wait until all have been seen. */
static const struct mark *find_matching_mark(struct search *search, const struct view *view,
					     const char *answer)
{
	for (const struct mark *mark = view->marks;
	     mark < view->marks + view->mark_count; mark++) {
		int match = match_mark(view, mark->label, answer);
		bool sure = match == LABEL_EXACT ||
			    (match == LABEL_OTHER_CASE && is_yes_or_no(answer)) ||
			    (search->returning && !strcmp(mark->label, search->label));

		if ((!may_be_decoration(search, view, mark) && sure) || mark->boxed)
			return mark;
		if (match > search->best) {
			search->best = match;
			search->ambiguous = false;
			memcpy(search->label, mark->label, sizeof(search->label));
		}
		if (match != LABEL_MISMATCH && match == search->best &&
		    strcmp(mark->label, search->label))
			search->ambiguous = true;
	}
	return NULL;
}

/* Two labels may be equal, so a state is also the mark's place and the text around it. */
static uint64_t hash_state(const struct view *view)
{
	return hash_text(hash_marks(view), span_of(view->text), is_alphanumeric);
}

/* Brent's cycle detection: it saves the state whenever the number of steps is a power of two. */
static bool has_cycled(struct search *search, uint64_t state)
{
	if (state == search->origin || (search->steps && state == search->checkpoint))
		return true;
	search->steps++;
	if (!(search->steps & (search->steps - 1)))
		search->checkpoint = state;
	return false;
}

/* Presses Enter. If an earlier key may still move the selection, it first waits for that. */
static struct action take_choice(struct input *input, uint64_t state)
{
	struct search *search = &input->search;

	search->found = state;
	if (search->key_pending && input->quiet < LONG_SILENCE)
		return WAIT;
	return press(input, "Enter", true);
}

/* The current key shows no new choices, so try the next, or go back to the best match. */
static struct action change_direction(struct input *input, uint64_t state)
{
	struct search *search = &input->search;

	/* Enter would press the button that Tab has left marked, whatever item is chosen next. */
	if (*search->directions == 'T' && state != search->origin)
		return STOP("the answer is not one of these buttons");
	search->directions = skip_prefix(strchrnul(search->directions, ' '), " ");
	search->steps = 0;
	if (*search->directions)
		return press(input, search->directions, false);
	if (search->returning)
		return STOP("the screen does not show which choice is selected");
	if (search->best == LABEL_MISMATCH)
		return STOP("the answer is not one of these choices");
	if (search->ambiguous)
		return STOP("the answer matches more than one of these choices");
	search->returning = true;
	search->directions = choose_directions(input->now, input->answer.text);
	if (find_matching_mark(search, input->now, input->answer.text))
		return take_choice(input, state);
	return press(input, search->directions, false);
}

struct action give_choice(struct input *input)
{
	struct search *search = &input->search;
	const struct view *view = input->now;
	uint64_t state = hash_state(view);
	bool silent = input->presses && state == hash_state(input->before);
	const struct mark *mark;

	if (!input->presses)
		start_search(search, view, input->answer.text);
	if (search->found && state != search->found)
		return STOP("the selection moved although no key was pressed");
	if (search->found)
		return take_choice(input, state);
	if ((silent || !view->mark_count) && input->quiet < NO_RESPONSE)
		return WAIT;
	if (!view->mark_count)
		return STOP("none of these choices is selected");
	/* A thread that waits for nothing but keys has no drawing left to do. */
	if (silent && input->tty->activity.wait != READING)
		search->key_pending = true;
	mark = find_matching_mark(search, view, input->answer.text);
	if (mark && mark->boxed)
		return STOP("this is a check list, which needs --keys");
	if (mark)
		return take_choice(input, state);
	if (!search->steps)
		search->origin = hash_state(input->before);
	if (input->presses && (silent || has_cycled(search, state)))
		return change_direction(input, state);
	return press(input, search->directions, false);
}
