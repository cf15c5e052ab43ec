// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps a rule for one file from agreeing for another. The name "file" is also a word of
 * "remove regular file 'b'?", and the name "a.txt" is also a part of 'd/a.txt'.
 */
#include <stdlib.h>
#include <string.h>

#include "lib/cli.h"
#include "names.h"

#define OVERWRITING	"overwrit*|replac*"

/* A word of a prompt, or a quoted phrase, that may be a path. */
struct name {
	char *path;
	bool quoted;
};

/* What the names in one prompt say about one rule. */
struct mentions {
	bool own;		/* a name refers to the rule's file */
	bool own_exists;	/* that name is quoted, and exists */
	bool other;		/* a name refers to another file */
	bool sibling;		/* the rule's text names a file in the same folder as that one */
};

static const char *last_component(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static bool can_name_a_file(const struct rule *rule, const struct files *files)
{
	return files->exists && !strchr(rule->pattern, GAP) && !strchr(rule->pattern, WILDCARD);
}

void find_named_files(struct rules *rules, const struct files *files)
{
	for (struct rule *rule = rules->items; rule < rules->end; rule++) {
		if (!can_name_a_file(rule, files))
			continue;
		rule->is_path = files->exists(rule->text);
		for (char **word = files->arguments; *word; word++)
			if (!strcmp(last_component(*word), rule->text) && files->exists(*word))
				rule->is_argument = true;
		rule->names_a_file = rule->is_path || rule->is_argument;
	}
}

/* Removes the first name from @text, which is normalized. The caller frees its path. */
static struct name take_name(struct span *text)
{
	struct span name = take_token(text);
	bool quoted = *name.start == '\'';

	if (quoted) {
		name.start++;
		name.end = name.start;
		while (name.end < text->end && (*name.end != '\'' || is_alphanumeric(name.end + 1)))
			name.end++;
		text->start = name.end < text->end ? name.end + 1 : name.end;
	}
	while (!quoted && name.start < name.end && strchr("?:;,.", name.end[-1]))
		name.end--;
	return (struct name){ allocated(strndup(name.start, name.end - name.start)), quoted };
}

/* Returns the first place where @part is one or more whole components of @path, or NULL. */
static const char *find_components(const char *path, const char *part)
{
	for (const char *at = strstr(path, part); at && *at; at = strstr(at + 1, part)) {
		const char *end = at + strlen(part);

		if ((at == path || at[-1] == '/') && (!*end || *end == '/' || end[-1] == '/'))
			return at;
	}
	return NULL;
}

/* Whether @path could be the copy of some file other than the one at its tail @part. */
static bool has_another_source(const char *path, const char *part, const struct files *files)
{
	for (const char *at = strchr(path, '/'); at && at + 1 < part; at = strchr(at + 1, '/'))
		if (files->exists(at + 1) && !files->is_same(at + 1, part) &&
		    !files->is_same(at + 1, path))
			return true;
	return false;
}

/* A quoted name such as 'replace/a.txt' is no part of the question's wording. */
static bool says_overwrite(struct span text)
{
	for (struct span rest = text; rest.start < rest.end;) {
		struct span word = take_word(&rest);

		if (has_word(word, OVERWRITING) && !is_quoted(word.start, text))
			return true;
	}
	return false;
}

/* Whether @path, which has the rule's text at @part, is the rule's file, is in it, or is a copy. */
static bool is_own_path(const struct rule *rule, const char *path, const char *part,
			const struct prompt *prompt, const struct files *files)
{
	char *folder;
	bool here;

	if (!rule->is_path || part == path || !files->exists(path))
		return true;
	folder = allocated(strndup(path, part - path));
	here = files->is_same(folder, ".");
	free(folder);
	if (here)
		return true;
	/* "cp -i a.conf dst" asks about its argument under the name 'dst/a.conf'. */
	return says_overwrite(prompt->text) && !has_another_source(path, part, files);
}

/* A word without quotes may just be a word, unless the command was given it as a file. */
static bool is_a_file(struct name name, const struct rule *rule, const struct files *files)
{
	if (name.quoted)
		return rule->is_argument || files->exists(name.path);
	for (char **word = files->arguments; *word; word++)
		if (!strcmp(*word, name.path))
			return files->exists(name.path);
	return false;
}

static bool has_sibling(const char *path, const char *name, const struct files *files)
{
	size_t folder = last_component(path) - path;
	char *sibling = allocated(malloc(folder + strlen(name) + 1));
	bool exists;

	stpcpy(mempcpy(sibling, path, folder), name);
	exists = folder && files->exists(sibling);
	free(sibling);
	return exists;
}

static struct mentions find_mentions(const struct rule *rule, const struct prompt *prompt,
				     const struct files *files)
{
	char *plain = allocated(malloc(prompt->text.end - prompt->text.start + 1));
	struct span text = { plain, normalize(plain, plain, prompt->text) };
	struct mentions mentions = {};

	for (text = trim(text); text.start < text.end; text = trim(text)) {
		struct name name = take_name(&text);
		const char *part = find_components(name.path, rule->pattern);

		if (part && !is_own_path(rule, name.path, part, prompt, files)) {
			mentions.other = true;
		} else if (part && (name.quoted || is_file_name(span_of(name.path)))) {
			mentions.own = true;
			if (name.quoted && files->exists(name.path))
				mentions.own_exists = true;
		} else if (!part && is_a_file(name, rule, files)) {
			mentions.other = true;
			if (has_sibling(name.path, rule->text, files))
				mentions.sibling = true;
		}
		free(name.path);
	}
	free(plain);
	return mentions;
}

bool asks_about_another_file(const struct rule *rule, const struct prompt *prompt,
			     const struct files *files)
{
	struct mentions mentions;

	if (!can_name_a_file(rule, files))
		return false;
	mentions = find_mentions(rule, prompt, files);
	return (rule->names_a_file || mentions.sibling) && mentions.other && !mentions.own;
}

void learn_named_file(struct rule *rule, const struct prompt *prompt, const struct files *files)
{
	if (can_name_a_file(rule, files) && find_mentions(rule, prompt, files).own_exists)
		rule->names_a_file = true;
}
