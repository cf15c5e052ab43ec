/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef FEED_H
#define FEED_H

#include <stdbool.h>
#include <stdnoreturn.h>

#include "lib/device.h"

struct request {
	struct line pattern;
	struct yesdev_config config;
	bool direct;
	char **command;
};

struct request parse_feed_options(int argc, char *argv[]);

noreturn void feed_output(int device);
noreturn void feed_command(int device, char *command[]);
noreturn void execute(int input, char *command[]);

#endif
