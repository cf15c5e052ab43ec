/* SPDX-License-Identifier: GPL-2.0-only */
/* The linker's --wrap gives these names to yesfeed's own functions. */
#ifndef RECORDER_H
#define RECORDER_H

#include "player.h"

struct request __real_parse_feed_options(int argc, char *argv[]);
char *__real_take_output(struct screen *screen, const char *bytes, size_t size, char *safe);
struct action __real_step(struct dialogue *dialogue, const struct tty_state *tty);

#endif
