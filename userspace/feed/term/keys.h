/* SPDX-License-Identifier: GPL-2.0-only */
/* Keys by name, and the bytes that a terminal sends for them. */
#ifndef KEYS_H
#define KEYS_H

#include <stdbool.h>

#define KEY_MAX	8

/*
 * Puts the first key of @names in @key, and returns the rest of them, or NULL if it has no such
 * name. @application is the terminal's mode for the arrows.
 */
const char *read_key(const char *names, bool application, char key[KEY_MAX]);

#endif
