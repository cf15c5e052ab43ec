/* SPDX-License-Identifier: GPL-2.0-only */
/* The interface between the entry point of yes and its option parser. */
#ifndef SHIM_H
#define SHIM_H

#include "lib/line.h"

/* Returns the line to repeat. Exits after --help, --version or a usage error. */
struct line parse_yes_options(int argc, char *argv[]);

#endif
