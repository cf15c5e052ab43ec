/* SPDX-License-Identifier: GPL-2.0-only */
/* The three ways in which yesfeed hands over a configured device. */
#ifndef FEED_H
#define FEED_H

#include <stdnoreturn.h>

noreturn void feed_output(int device);
noreturn void feed_command(int device, char *command[]);
noreturn void execute(int input, char *command[]);

#endif
