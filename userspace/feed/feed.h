/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef FEED_H
#define FEED_H

#include <stdbool.h>
#include <stdnoreturn.h>

#include "answers.h"
#include "lib/source.h"

struct request {
	struct line pattern;
	struct yesdev_config config;
	struct answers answers;	/* with @tty */
	bool direct, tty;
	char **command;
};

/* options.c */
struct request parse_feed_options(int argc, char *argv[]);

/* pipe.c */
noreturn void feed_output(struct source *source);
noreturn void feed_command(struct source *source, char *words[]);

/* dialogue.c */
noreturn void answer_command(struct answers *answers, char *words[]);

#endif
