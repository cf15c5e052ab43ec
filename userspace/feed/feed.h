/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef FEED_H
#define FEED_H

#include <stdbool.h>
#include <stdnoreturn.h>

#include "dialogue.h"
#include "lib/device.h"
#include "stream/stream.h"

#define PIPE_ADVICE	"Any line but y or yes gives the command a terminal. For a pipe, add --pipe."
#define REGEX_ADVICE	"A rule is plain text, with * for part of a name and ... for any text. " \
			"Put a backslash before a sign that the prompt really shows."

struct request {
	struct line pattern;
	struct yesdev_config config;
	struct answers answers;	/* with @tty */
	bool direct, tty, trace;
	bool tty_for_lines;	/* no option asked for @tty, but a line is not y or yes */
	double timeout;		/* seconds with no output, or 0 */
	char **command;
};

struct report {
	const struct request *request;
	bool piped;		/* standard input may hold something, and we have not said so */
	bool untraced;		/* an answer has begun, and --trace has yet to show it */
	uint64_t questions;
};

/* errors.c */
int parse_error(const char *text);

/* answer_options.c: what cannot be typed ends the program. */
void add_answer(struct answers *answers, const char *text);
void add_rule(struct answers *answers, const char *rule);
void add_keys(struct answers *answers, const char *rule);
void add_rules(struct answers *answers, const char *path);
bool has_only_yes(struct line lines);
/* @path names the file that held the lines, or is NULL for --line. */
void add_lines(struct request *request, const char *path);

/* options.c */
struct request parse_feed_options(int argc, char *argv[]);

/* pipe.c */
noreturn void feed_command(struct stream *stream, char *words[]);

/* report.c */
void open_report(struct report *report, const struct request *request);
void report_action(struct report *report, const struct dialogue *dialogue,
		   const struct action *action);
/* With no reason, it shows the screen and says that --timeout has run out. */
noreturn void report_stop(struct report *report, const struct dialogue *dialogue, const char *why);
/* Fails if the command @exited, but its status must not stand. */
void report_end(struct report *report, const struct dialogue *dialogue, bool exited);

/* suggest.c: prints a rule that would answer the question at which @answer stopped. */
void suggest_rule(const struct view *view, const struct prompt *prompt, struct answer answer);

/* session.c */
noreturn void answer_command(struct request *request);

#endif
