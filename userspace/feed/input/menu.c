// SPDX-License-Identifier: GPL-2.0-only
/* A menu, a toggle or buttons: one key at a time moves the mark to the answer's choice. */
#include <string.h>

#include "feed/items.h"
#include "input.h"

static enum likeness match_mark(const struct view *view, const char *label, const char *answer)
{
	const char *button = strchr(view->text, '<');

	/* A message has nothing to choose. */
	if (is_yes(answer) && equals(span_of(label), "ok") && view->mark_count == 1 && button &&
	    !strchr(button + 1, '<'))
		return BUT_FOR_CASE;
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
			marked |= mark->row->line == i &&
				  !find_word(span_of(mark->label), name, true);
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
static bool is_in_doubt(struct search *search, const struct view *view,
			const struct mark *mark)
{
	bool doubt = false;

	for (int i = 0; i < MAX_MARKS; i++) {
		if (!is_marked(view, search->fixed[i]))
			*search->fixed[i] = '\0';
		doubt |= !strcmp(search->fixed[i], mark->label);
	}
	return doubt && !mark->under_cursor;
}

/* Returns the mark if it is the choice. A lesser match must wait until all have been seen. */
static const struct mark *weigh_marks(struct search *search, const struct view *view,
				      const char *answer)
{
	for (const struct mark *mark = view->marks;
	     mark < view->marks + view->mark_count; mark++) {
		int match = match_mark(view, mark->label, answer);
		bool sure = match == SAME || (match == BUT_FOR_CASE && is_yes_or_no(answer)) ||
			    (search->returning && !strcmp(mark->label, search->label));

		if ((!is_in_doubt(search, view, mark) && sure) || mark->boxed)
			return mark;
		if (match > search->best) {
			search->best = match;
			search->ambiguous = false;
			memcpy(search->label, mark->label, sizeof(search->label));
		}
		search->ambiguous |= match && match == search->best &&
				     strcmp(mark->label, search->label);
	}
	return NULL;
}

/* Two labels may be equal, so a state is also the mark's place and the text around it. */
static uint64_t digest_state(const struct view *view)
{
	return digest(digest_marks(view), span_of(view->text), is_alphanumeric);
}

/* A state that comes again shows a circle. This is Brent's method, which keeps only one. */
static bool has_come_round(struct search *search, uint64_t state)
{
	if (state == search->origin || (search->steps && state == search->landmark))
		return true;
	search->steps++;
	if (!(search->steps & (search->steps - 1)))
		search->landmark = state;
	return false;
}

/* A key that seemed to do nothing may still move the mark, so then it must stay for long. */
static struct action take_choice(struct input *input, uint64_t state)
{
	struct search *search = &input->search;

	search->found = state;
	if (search->unanswered && input->quiet < LONG_STILL)
		return WAIT;
	return press(input, "Enter", true);
}

static struct action turn_round(struct input *input, uint64_t state)
{
	struct search *search = &input->search;

	/* Enter would press the button that Tab has left marked, whatever item is chosen next. */
	if (*search->directions == 'T' && state != search->origin)
		return STOP("the answer is not one of these buttons");
	search->directions = strchrnul(search->directions, ' ');
	search->directions += *search->directions == ' ';
	search->steps = 0;
	if (*search->directions)
		return press(input, search->directions, false);
	if (search->returning)
		return STOP("the screen does not show which choice is marked");
	if (!search->best || search->ambiguous)
		return STOP(search->best ? "the answer fits more than one of these choices" :
					   "the answer is not one of these choices");
	search->returning = true;
	search->directions = choose_directions(input->now, input->answer.text);
	if (weigh_marks(search, input->now, input->answer.text))
		return take_choice(input, state);
	return press(input, search->directions, false);
}

struct action give_choice(struct input *input)
{
	struct search *search = &input->search;
	const struct view *view = input->now;
	uint64_t state = digest_state(view);
	bool silent = input->presses && state == digest_state(input->before);
	const struct mark *mark;

	if (!input->presses)
		start_search(search, view, input->answer.text);
	if (search->found)
		return state == search->found ? take_choice(input, state) :
						STOP("the mark moved when no key was pressed");
	if ((silent || !view->mark_count) && input->quiet < NO_RESPONSE)
		return WAIT;
	if (!view->mark_count)
		return STOP("no choice is marked here");
	/* A thread that waits for nothing but keys has no drawing left to do. */
	search->unanswered |= silent && input->tty->activity.wait != READING;
	mark = weigh_marks(search, view, input->answer.text);
	if (mark)
		return mark->boxed ? STOP("this is a check list, which needs --keys") :
				     take_choice(input, state);
	if (!search->steps)
		search->origin = digest_state(input->before);
	if (input->presses && (silent || has_come_round(search, state)))
		return turn_round(input, state);
	return press(input, search->directions, false);
}
