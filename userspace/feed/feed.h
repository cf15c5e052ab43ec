/* SPDX-License-Identifier: GPL-2.0-only */
/* The parsed command line, and the functions that yesfeed's top-level files share. */
#ifndef FEED_H
#define FEED_H

#include <stdbool.h>
#include <stdnoreturn.h>

#include "dialogue.h"
#include "lib/device.h"
#include "stream/stream.h"

#define PIPE_ADVICE \
	"A line other than y or yes gives the command a terminal. For a pipe, add --pipe."
#define REGEX_ADVICE	"A rule is plain text, with * for part of a name and ... for any text. " \
			"Put a backslash before a sign that the prompt really shows."

/* What the command line asks for. */
struct request {
	struct line pattern;
	struct yesdev_config config;	/* used only without @tty */
	struct answers answers;		/* used only with @tty */
	bool tty;			/* answer questions on a terminal */
	bool direct, trace;		/* the options of these names */
	bool tty_for_lines;		/* @tty is set only because a line is not y or yes */
	double timeout;			/* in seconds without output, or 0 for none */
	char **command;
};

/* The state of the messages that go to standard error during a dialogue. */
struct report {
	const struct request *request;
	bool piped;		/* standard input may have data, and no warning has been given */
	bool untraced;		/* an answer has begun, and --trace has not shown it yet */
	uint64_t questions;	/* how many --trace has shown */
};

/* errors.c */
int parse_error(const char *text);

/* answer_options.c. These exit with an error if an answer is invalid or cannot be typed. */
void add_answer(struct answers *answers, const char *text);
void add_rule(struct answers *answers, const char *rule);
void add_keys(struct answers *answers, const char *rule);
void add_rules(struct answers *answers, const char *path);
bool has_only_yes(struct line lines);
/* @path names the file that the lines came from, or is NULL for --line. */
void add_lines(struct request *request, const char *path);

/* options.c */
struct request parse_feed_options(int argc, char *argv[]);

/* pipe.c */
noreturn void feed_command(struct stream *stream, char *words[]);

/* report.c */
void open_report(struct report *report, const struct request *request);
void report_action(struct report *report, const struct dialogue *dialogue,
		   const struct action *action);
/* Explains why the command was killed, and exits. @why is NULL if --timeout has expired. */
noreturn void report_stop(struct report *report, const struct dialogue *dialogue, const char *why);
/* Exits with an error if the command @exited normally, but may have had the wrong answers. */
void report_end(struct report *report, const struct dialogue *dialogue, bool exited);

/* suggest.c: prints a rule that would answer the question at which the run stopped. */
void suggest_rule(const struct view *view, const struct prompt *prompt, struct answer answer);

/* session.c */
noreturn void answer_command(struct request *request);

#endif
