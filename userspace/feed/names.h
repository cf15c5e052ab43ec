/* SPDX-License-Identifier: GPL-2.0-only */
/* Rules whose text is the name of a file, and whether a prompt is about that file. */
#ifndef NAMES_H
#define NAMES_H

#include "match.h"

/* The dialogue makes no system calls of its own, so it sees the file system through these. */
struct files {
	bool (*exists)(const char *path);	/* NULL if there is no file system to consult */
	bool (*is_same)(const char *path, const char *other);
	char **arguments;			/* the command's, without its own name */
};

/* Marks the rules that name a file. Call it before the command can remove any. */
void find_named_files(struct rules *rules, const struct files *files);
/* Whether @rule names a file, and @prompt asks about another file and not about that one. */
bool asks_about_another_file(const struct rule *rule, const struct prompt *prompt,
			     const struct files *files);
/* Marks @rule as naming a file if @prompt quotes an existing file of that name. */
void learn_named_file(struct rule *rule, const struct prompt *prompt, const struct files *files);

#endif
