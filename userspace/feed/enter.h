/* SPDX-License-Identifier: GPL-2.0-only */
/* Prompts such as "Press Enter to continue". */
#ifndef ENTER_H
#define ENTER_H

#include "text.h"

/* Whether the last sentence of @line asks for Enter, or for any key. */
bool asks_for_enter(struct span line);
/* Whether it does, and neither it nor the line @above offers anything else but a way to cancel. */
bool offers_only_enter(struct span line, struct span above);

#endif
