// SPDX-License-Identifier: GPL-2.0-only
/* Prints a dialogue's warnings, traces and reasons for stopping, on standard error. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "feed.h"
#include "items.h"
#include "lib/cli.h"

#define SCREEN_LINES	24
#define LINES_ABOVE	10
#define NAME_ADVICE	"For one file, write its name as the question does, with any quotes: " \
			"--when \"'NAME'=y\".\nFor every file, use more of the question's words."

/* As in "curl URL | yesfeed --tty sh", where the script may be yet to arrive. */
static bool is_shell_with_no_script(char *words[])
{
	size_t size = strlen(words[0]);

	return size >= 2 && !strcmp(words[0] + size - 2, "sh") &&
	       (!words[1] || !strcmp(words[1], "-s") || !strcmp(words[1], "-"));
}

/* Warns once if the user has sent data to our standard input, which the command never gets. */
static void check_input(struct report *report)
{
	char **words = report->request->command;
	struct stat input;
	int waiting;

	if (!report->piped || fstat(STDIN_FILENO, &input))
		return;
	if (ioctl(STDIN_FILENO, FIONREAD, &waiting))
		waiting = 0;
	if (!waiting && !(S_ISFIFO(input.st_mode) && is_shell_with_no_script(words)))
		return;
	report->piped = false;
	complain(0, "warning: standard input is not passed on to '%s'. %s\n%s", words[0],
		 "To run a script from a pipe:", "  yesfeed --yes -- sh -c \"$(curl URL)\"");
}

void open_report(struct report *report, const struct request *request)
{
	struct stat input;

	*report = (struct report){ .request = request };
	report->piped = !fstat(STDIN_FILENO, &input) &&
			(S_ISFIFO(input.st_mode) || S_ISREG(input.st_mode));
	check_input(report);
}

static void print_question(const char *margin, const struct view *view, const struct prompt *prompt)
{
	for (int i = 0; i < view->line_count; i++) {
		struct span line = trim(view->lines[i]);

		if (line.start < line.end &&
		    (i + LINES_ABOVE >= view->line_count ||
		     view->lines[i + LINES_ABOVE].end >= prompt->list.start))
			fprintf(stderr, "%s%.*s\n", margin, (int)(line.end - line.start),
				line.start);
	}
}

/* Call this when the answer is complete, because only then is it known whether it was a secret. */
static void trace(struct report *report, const struct input *input)
{
	static const char *const sources[] = {
		[FROM_ANSWER] = "--answer", [FROM_YES] = "--yes", [FROM_NO] = "--no",
		[FROM_DEFAULTS] = "--defaults", [FROM_LINE] = "the next line",
	};
	const struct answer *answer = &input->answer;

	if (!report->untraced)
		return;
	report->untraced = false;
	report->questions++;
	complain(0, "question %ju:", (uintmax_t)report->questions);
	print_question("  | ", input->question, &input->prompt);
	if (answer->rule)
		fprintf(stderr, "  the rule '%s' gives ", answer->rule->text);
	else
		fprintf(stderr, "  %s gives ", sources[answer->source]);
	if (answer->secret)
		fputs("a secret\n", stderr);
	else
		fprintf(stderr, "%s'%s'\n", answer->keys ? "the keys " : "", answer->text);
}

void report_action(struct report *report, const struct dialogue *dialogue,
		   const struct action *action)
{
	if (action->began)
		check_input(report);
	if (action->began && report->request->trace)
		report->untraced = true;
	if (action->finished || action->stop)
		trace(report, &dialogue->input);
	if (action->stalled)
		complain(0, "note: '%s' may be waiting for keys, but shows no question. %s",
			 report->request->command[0],
			 "If it has asked one, add a rule for it with --when.");
}

static bool is_unused(const struct rule *rule)
{
	return !rule->matched && !rule->follows && !rule->optional;
}

/* @stopped is the answer at which the run stopped, or NULL. The rules behind it go unreported. */
static size_t warn_of_unused_rules(const struct rules *rules, const struct answer *stopped)
{
	size_t count = 0;

	for (struct rule *rule = rules->items; rule < rules->end; rule++) {
		if (!is_unused(rule))
			continue;
		if (stopped && (rule->match.matches || rule == stopped->conflict))
			continue;
		complain(0, "warning: the rule '%s' did not match any question", rule->text);
		count++;
	}
	return count;
}

static void print_screen(const struct screen *screen)
{
	char text[ROW_BYTES + 1];
	int first = ROWS;

	/* Show the last SCREEN_LINES rows that have any text. */
	for (int count = 0; first && count < SCREEN_LINES;) {
		first--;
		if (has_words(screen->page.rows[first], 0, screen->columns))
			count++;
	}
	for (struct row **row = screen->page.rows + first; row < screen->page.rows + ROWS; row++) {
		struct span line = { text, copy_cells(text, *row, 0, (*row)->used) };

		if (has_words(*row, 0, (*row)->used))
			fprintf(stderr, "%.*s\n", (int)(trim(line).end - text), text);
	}
}

static void print_choices(const struct choices *choices)
{
	for (int i = 0; i < choices->count; i++) {
		struct span key = choices->items[i].key;

		fprintf(stderr, "%s%.*s", i ? " " : "The choices offered:  ",
			(int)(key.end - key.start), key.start);
	}
	fputc('\n', stderr);
}

static void print_items(const struct view *view, struct span list)
{
	fputs("The choices offered:", stderr);
	for (const struct span *line = view->lines; line->end < list.end; line++) {
		struct span rest = *line, number, label;

		while (line->start >= list.start && take_item(&rest, &number, &label))
			fprintf(stderr, "  %.*s) %.*s", (int)(number.end - number.start),
				number.start, (int)(label.end - label.start), label.start);
	}
	fputs("\nTo type anything else, use --keys.\n", stderr);
}

/* What the user can do about the question at which the run stopped. */
static void print_advice(const struct dialogue *dialogue)
{
	const struct answers *answers = dialogue->answers;
	const struct input *input = &dialogue->input;
	const struct answer *answer = &input->answer;

	if (answer->conflict)
		fprintf(stderr, "The rule that may apply:  '%s'\n", answer->conflict->text);
	if (answer->conflict && answer->rule)
		fprintf(stderr, "It conflicts with:  '%s'\n", answer->rule->text);
	if (answer->not_offered && input->prompt.numbered)
		print_items(&dialogue->question, input->prompt.list);
	else if (answer->not_offered)
		print_choices(&input->prompt.choices);
	if (answer->another_file)
		fprintf(stderr, "That rule:  '%s'\n" NAME_ADVICE "\n", answer->rule->text);
	if (answer->regex)
		fprintf(stderr, "That rule:  '%s'\n" REGEX_ADVICE "\n", answer->regex->text);
	else if (answer->unprompted)
		fputs("If its prompts are redirected, let them reach the terminal.\n"
		      "To answer without seeing them, add --unprompted.\n", stderr);
	else if (!answers->limited || answers->given < answers->limit)
		suggest_rule(&dialogue->question, &input->prompt, *answer);
}

void report_stop(struct report *report, const struct dialogue *dialogue, const char *why)
{
	const struct request *request = report->request;
	const struct input *input = &dialogue->input;

	/* If standard error is the same terminal, the cursor is still on the question's line. */
	fputc('\n', stderr);
	check_input(report);
	warn_of_unused_rules(&dialogue->answers->rules, why ? &input->answer : NULL);
	if (why) {
		complain(0, "%s, so '%s' was killed:", why, request->command[0]);
		print_question("", &dialogue->question, &input->prompt);
		print_advice(dialogue);
	} else {
		complain(0, "nothing was printed for %g seconds, so '%s' was killed:",
			 request->timeout, request->command[0]);
		print_screen(dialogue->screen);
	}
	if (request->tty_for_lines)
		fputs(PIPE_ADVICE "\n", stderr);
	give_up();
}

void report_end(struct report *report, const struct dialogue *dialogue, bool exited)
{
	const struct answers *answers = dialogue->answers;
	const char *name = report->request->command[0];

	trace(report, &dialogue->input);
	check_input(report);
	if (warn_of_unused_rules(&answers->rules, NULL) && exited && answers->strict)
		fail(0, "--strict requires every rule to match a question");
	for (struct rule *rule = answers->rules.items; exited && rule < answers->rules.end; rule++)
		if (is_unused(rule) && rule->overruled)
			fail(0, "'%s' may have done what the rule '%s' was meant to prevent.\n%s",
			     name, rule->text,
			     "If that rule may go unused, put --optional before it.");
	if (exited && is_cut_short(dialogue))
		fail(0, "'%s' exited before all of the last answer was typed", name);
	if (exited && answers->strict && answers->once.used < answers->once.count)
		fail(0, "'%s' asked for %zu of the %zu answers given with --answer", name,
		     answers->once.used, answers->once.count);
}
