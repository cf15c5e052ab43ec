// SPDX-License-Identifier: GPL-2.0-only
/* Simulates a command and a clock, so that tests can run yesfeed's dialogue without a terminal. */
#include <stdio.h>

#include "lib/cli.h"
#include "player.h"
#include "support.h"

#define MAX_OPTIONS	32

struct screen screen;
struct dialogue dialogue;
static struct request request;
static double seconds;

static void free_page(struct page page)
{
	struct row *first = page.rows[0];

	for (int i = 1; i < ROWS; i++)
		first = MIN(first, page.rows[i]);
	free(first->cells);
	free(first);
}

void begin(const char *const options[], int columns)
{
	char *argv[MAX_OPTIONS] = { "yesfeed" };
	int argc = 1;

	/* yesfeed has one dialogue and never frees it, but a test has hundreds. */
	if (dialogue.screen) {
		free_page(screen.page);
		free_page(screen.other_page);
		free(dialogue.question.text);
		free(dialogue.before.text);
		free(dialogue.now.text);
	}
	while (*options)
		argv[argc++] = (char *)*options++;
	argv[argc++] = "command";
	optind = 0;
	request = parse_feed_options(argc, argv);
	open_screen(&screen, columns, true);
	open_dialogue(&dialogue, &screen, &request.answers);
	seconds = 1;
}

const char *play(const struct event *event)
{
	struct tty_state tty = {
		.activity = { event->wait, event->running, .reader = event->reader },
		.unread = event->unread ? ANSWER_MAX : 0,
		.raw = event->mode == RAW || event->mode == RAW_ECHO,
		.echoes = event->mode == LINE_MODE || event->mode == RAW_ECHO,
		.indirect = event->indirect,
	};
	char *safe = allocated(malloc(strlen(event->prints) + SEQUENCE_MAX));

	snprintf(tty.activity.program, sizeof(tty.activity.program), "%s", event->program ?: "");
	take_output(&screen, event->prints, strlen(event->prints), safe);
	free(safe);
	for (int ticks = event->seconds / TICK; ticks >= 0; ticks--) {
		struct action action;

		seconds += TICK;
		tty.now = seconds;
		action = step(&dialogue, &tty);
		if (action.keys || action.stop)
			return action.keys ?: STOPS;
		if (action.finished && !strcmp(event->gets ?: "", FINISHES))
			return FINISHES;
	}
	return "";
}
