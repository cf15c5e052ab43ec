/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef INTERPRETER_H
#define INTERPRETER_H

/* Call this once before any fork(), so that the scenarios share its work. */
void prepare_interpreter(void);

/* Makes the calls in @text, prints the transcript, and exits. */
void interpret(char *text);

#endif
