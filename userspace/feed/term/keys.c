// SPDX-License-Identifier: GPL-2.0-only
/* Translates the names of keys into the bytes that xterm sends for them. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "feed/text.h"
#include "keys.h"
#include "lib/cli.h"

#define CONTROL	"Ctrl-"

static const struct {
	const char *name, *bytes;
} named[] = {
	{ "Up", "\033[A" }, { "Down", "\033[B" }, { "Right", "\033[C" }, { "Left", "\033[D" },
	{ "Home", "\033[H" }, { "End", "\033[F" }, { "PageUp", "\033[5~" },
	{ "PageDown", "\033[6~" }, { "Delete", "\033[3~" }, { "Enter", "\r" }, { "Space", " " },
	{ "Tab", "\t" }, { "Backspace", "\177" }, { "Escape", "\033" },
};

const char *read_key(const char *names, bool application, char key[KEY_MAX])
{
	size_t size = strcspn(names, " ");
	struct span name = { names, names + size };

	*key = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(named); i++)
		if (equals(name, named[i].name))
			snprintf(key, KEY_MAX, "%s", named[i].bytes);
	/* In application mode the arrows, Home and End send ESC O instead of ESC [. */
	if (application && strlen(key) == 3)
		key[1] = 'O';
	if (size == character_size(names))
		snprintf(key, KEY_MAX, "%.*s", (int)size, names);
	if (size == sizeof(CONTROL) && !strncasecmp(names, CONTROL, size - 1) &&
	    isalpha((unsigned char)name.end[-1]))
		snprintf(key, KEY_MAX, "%c", name.end[-1] & 0x1f);
	return *key ? name.end + strspn(name.end, " ") : NULL;
}
