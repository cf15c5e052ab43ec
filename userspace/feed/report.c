// SPDX-License-Identifier: GPL-2.0-only
/* What a dialogue tells the user, on standard error. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dialogue.h"
#include "feed.h"
#include "lib/cli.h"

/* As in "curl URL | yesfeed --tty sh", where the script may be yet to arrive. */
static bool is_shell_with_no_script(char *words[])
{
	size_t size = strlen(words[0]);

	return size >= 2 && !strcmp(words[0] + size - 2, "sh") &&
	       (!words[1] || !strcmp(words[1], "-s") || !strcmp(words[1], "-"));
}

static void check_input(struct report *report)
{
	struct stat input;
	int waiting = 0;

	if (!report->piped || fstat(STDIN_FILENO, &input))
		return;
	ioctl(STDIN_FILENO, FIONREAD, &waiting);
	if (!waiting && !(S_ISFIFO(input.st_mode) && is_shell_with_no_script(report->words)))
		return;
	report->piped = false;
	complain(0, "warning: standard input is not passed on to '%s'. %s\n%s", report->words[0],
		 "To run a script from a pipe:", "  yesfeed --tty -- sh -c \"$(curl URL)\"");
}

void open_report(struct report *report, const struct request *request)
{
	struct stat input;

	*report = (struct report){ .words = request->command, .tracing = request->trace };
	report->piped = !fstat(STDIN_FILENO, &input) &&
			(S_ISFIFO(input.st_mode) || S_ISREG(input.st_mode));
	check_input(report);
}

static void trace_question(struct report *report)
{
	report->questions++;
	complain(0, "question %ju:", (uintmax_t)report->questions);
	for (char *rest = report->question, *line; (line = strsep(&rest, "\n"));)
		fprintf(stderr, "  | %s\n", line);
	free(report->question);
	report->question = NULL;
}

/* Once it is known whether the answer was a secret. */
static void trace_answer(struct report *report, const struct giving *giving)
{
	static const char *const sources[] = {
		[FROM_ANSWER] = "--answer", [FROM_LINE] = "the next line", [GUESSED] = "a guess",
	};
	const struct answer *answer = &giving->answer;
	bool secret = giving->secret || (answer->rule && may_be_secret(answer->rule));

	if (!report->question)
		return;
	trace_question(report);
	if (answer->rule)
		fprintf(stderr, "  the rule '%s' gives ", answer->rule->cue);
	else
		fprintf(stderr, "  %s gives ", sources[answer->source]);
	if (secret)
		fputs("a secret\n", stderr);
	else
		fprintf(stderr, "%s'%s'\n", answer->keys ? "the keys " : "", answer->text);
}

void report_action(struct report *report, const struct dialogue *dialogue,
		   const struct action *action)
{
	if (action->began)
		check_input(report);
	if (action->began && report->tracing)
		report->question = show_question(&dialogue->question);
	if (action->finished || action->stop)
		trace_answer(report, &dialogue->giving);
	if (action->stalled)
		complain(0, "note: '%s' may be waiting for keys, but shows no question. %s",
			 report->words[0], "If it has asked one, name that with --when.");
}

static void warn_of_guesses(const struct answers *answers)
{
	for (size_t i = 0; answers->guesses && i < answers->rule_count; i++)
		if (!answers->rules[i].matched_ever)
			complain(0, "warning: 'y' was guessed, and no question showed '%s'",
				 answers->rules[i].cue);
}

void report_stop(struct report *report, const struct dialogue *dialogue, const char *why)
{
	const char *question = show_question(&dialogue->question);

	/* On a shared screen, the question's line is still open. */
	fputc('\n', stderr);
	check_input(report);
	warn_of_guesses(dialogue->answers);
	fail(0, "%s, so '%s' was ended:\n%s", why, report->words[0],
	     *question ? question : "(it printed nothing)");
}

void report_end(struct report *report, const struct dialogue *dialogue, bool exited)
{
	const struct answers *answers = dialogue->answers;

	trace_answer(report, &dialogue->giving);
	check_input(report);
	warn_of_guesses(answers);
	if (exited && is_cut_short(&dialogue->giving))
		fail(0, "'%s' ended before it had the whole of its last answer", report->words[0]);
	if (exited && answers->strict && answers->once.used < answers->once.count)
		fail(0, "'%s' asked for %zu of the %zu answers given with --answer",
		     report->words[0], answers->once.used, answers->once.count);
}
