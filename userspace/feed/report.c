// SPDX-License-Identifier: GPL-2.0-only
/* What a dialogue tells the user, on standard error. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "feed.h"
#include "lib/cli.h"

#define SCREEN_LINES	24

/* As in "curl URL | yesfeed --tty sh", where the script may be yet to arrive. */
static bool is_shell_with_no_script(char *words[])
{
	size_t size = strlen(words[0]);

	return size >= 2 && !strcmp(words[0] + size - 2, "sh") &&
	       (!words[1] || !strcmp(words[1], "-s") || !strcmp(words[1], "-"));
}

static void check_input(struct report *report)
{
	char **words = report->request->command;
	struct stat input;
	int waiting = 0;

	if (!report->piped || fstat(STDIN_FILENO, &input))
		return;
	ioctl(STDIN_FILENO, FIONREAD, &waiting);
	if (!waiting && !(S_ISFIFO(input.st_mode) && is_shell_with_no_script(words)))
		return;
	report->piped = false;
	complain(0, "warning: standard input is not passed on to '%s'. %s\n%s", words[0],
		 "To run a script from a pipe:", "  yesfeed --tty -- sh -c \"$(curl URL)\"");
}

void open_report(struct report *report, const struct request *request)
{
	struct stat input;

	*report = (struct report){ .request = request };
	report->piped = !fstat(STDIN_FILENO, &input) &&
			(S_ISFIFO(input.st_mode) || S_ISREG(input.st_mode));
	check_input(report);
}

/* Prints the lines of @view from @start on. */
static void print_lines(const char *margin, const struct view *view, const char *start)
{
	for (int i = 0; i < view->line_count; i++) {
		struct span line = trim(view->lines[i]);

		if (line.start < line.end && line.start >= start)
			fprintf(stderr, "%s%.*s\n", margin, (int)(line.end - line.start),
				line.start);
	}
}

/* This waits until it is known whether the answer was a secret. */
static void trace(struct report *report, const struct input *input)
{
	static const char *const sources[] = {
		[FROM_ANSWER] = "--answer", [FROM_YES] = "--yes", [FROM_LINE] = "the next line",
	};
	const struct answer *answer = &input->answer;

	if (!report->untraced)
		return;
	report->untraced = false;
	report->questions++;
	complain(0, "question %ju:", (uintmax_t)report->questions);
	print_lines("  | ", input->question, input->prompt.near);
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
	report->untraced |= action->began && report->request->trace;
	if (action->finished || action->stop)
		trace(report, &dialogue->input);
	if (action->stalled)
		complain(0, "note: '%s' may be waiting for keys, but shows no question. %s",
			 report->request->command[0],
			 "If it has asked one, name that with --when.");
}

static void warn_of_unused_rules(const struct answers *answers)
{
	for (size_t i = 0; i < answers->rule_count; i++)
		if (!answers->rules[i].matched_ever && !answers->rules[i].waiting)
			complain(0, "warning: no question that was answered showed '%s'",
				 answers->rules[i].text);
}

static void print_screen(const struct screen *screen)
{
	char text[ROW_BYTES + 1];
	int first = ROWS;

	for (int count = 0; first && count < SCREEN_LINES;)
		count += has_words(screen->page.rows[--first], 0, screen->columns);
	for (struct row **row = screen->page.rows + first; row < screen->page.rows + ROWS; row++) {
		struct span line = { text, copy_cells(text, *row, 0, (*row)->used) };

		if (has_words(*row, 0, (*row)->used))
			fprintf(stderr, "%.*s\n", (int)(trim(line).end - text), text);
	}
}

/* The rule is quoted for a shell, since the question may hold a file's name. */
static void suggest_rule(const struct view *view, const struct prompt *prompt)
{
	bool keys = prompt->kind == TEXT_EDITOR || (view->mark_count && view->marks->boxed);
	struct span text = trim(prompt->title);

	while (text.start < text.end && !is_alphanumeric(text.start))
		text.start += character_size(text.start);
	text.end = memmem(text.start, text.end - text.start, " =>", 3) ?: text.end;
	if (text.start == text.end)
		return (void)fputs("It shows no text for a rule, so use --answer.\n", stderr);
	fprintf(stderr, "A rule for it:  %s'", prompt->password ? "--rules <(printf '%s => %s' " :
		keys ? "--keys " : "--when ");
	for (const char *at = text.start; at < text.end; at++)
		fprintf(stderr, "%.*s", *at == '\'' ? 4 : 1, *at == '\'' ? "'\\''" : at);
	fputs(prompt->password ? "' \"$SECRET\")\n" : keys ? " => KEYS'\n" :
	      prompt->yes_or_no ? " => y'\n" : " => ANSWER'\n", stderr);
}

void report_stop(struct report *report, const struct dialogue *dialogue, const char *why)
{
	const struct request *request = report->request;
	const struct input *input = &dialogue->input;

	/* On a shared screen, the question's line is still open. */
	fputc('\n', stderr);
	check_input(report);
	if (why) {
		warn_of_unused_rules(dialogue->answers);
		complain(0, "%s, so '%s' was ended:", why, request->command[0]);
		print_lines("", &dialogue->question, input->prompt.near);
		if (!request->answers.limited || request->answers.given < request->answers.limit)
			suggest_rule(&dialogue->question, &input->prompt);
	} else {
		complain(0, "nothing was printed for %g seconds, so '%s' was ended:",
			 request->timeout, request->command[0]);
		print_screen(dialogue->screen);
	}
	if (request->tty_for_a_no)
		fputs(PIPE_ADVICE "\n", stderr);
	give_up();
}

void report_end(struct report *report, const struct dialogue *dialogue, bool exited)
{
	const struct answers *answers = dialogue->answers;
	const char *name = report->request->command[0];

	trace(report, &dialogue->input);
	check_input(report);
	if (answers->agreed)
		warn_of_unused_rules(answers);
	if (exited && is_cut_short(dialogue))
		fail(0, "'%s' ended before it had the whole of its last answer", name);
	if (exited && answers->strict && answers->once.used < answers->once.count)
		fail(0, "'%s' asked for %zu of the %zu answers given with --answer", name,
		     answers->once.used, answers->once.count);
}
