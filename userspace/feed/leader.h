/* SPDX-License-Identifier: GPL-2.0-only */
/* Starting and ending a command on the terminal whose @master side we hold. */
#ifndef LEADER_H
#define LEADER_H

#include "lib/command.h"

int open_slave(int master, int flags);
void start_command(struct command *leader, int master, char *words[]);
void kill_command(struct command *leader, int master);

#endif
