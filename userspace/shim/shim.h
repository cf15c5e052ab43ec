/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SHIM_H
#define SHIM_H

#include "lib/line.h"

struct line parse_yes_options(int argc, char *argv[]);

#endif
