// SPDX-License-Identifier: GPL-2.0-only
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "json_reader.h"
#include "lib/cli.h"

#define MAX_DEPTH	32

static bool take(char **at, const char *word)
{
	*at += strspn(*at, " \t\r\n");
	if (strncmp(*at, word, strlen(word)))
		return false;
	*at += strlen(word);
	return true;
}

/* Texts are only compared and shown, so any escape that is no printable ASCII becomes a '?'. */
static char parse_escape(char **at)
{
	char letter = *(*at)++, digits[5] = {};
	long code;

	if (letter != 'u')
		return strchr("\"\\/", letter) ? letter : '?';
	memcpy(digits, *at, strnlen(*at, 4));
	*at += strlen(digits);
	code = strtol(digits, NULL, 16);
	return code < ' ' || code > '~' ? '?' : code;
}

static const char *parse_text(char **at)
{
	char *start, *to;

	if (!take(at, "\""))
		return NULL;
	for (start = *at, to = start; **at != '"'; to++) {
		unsigned int code = (unsigned char)*(*at)++;

		if (code < ' ' || (code == '\\' && !**at))
			return NULL;
		*to = code == '\\' ? parse_escape(at) : (char)code;
	}
	++*at;
	*to = '\0';
	return start;
}

static struct json_value *parse_value(char **at, int depth);

static bool parse_members(char **at, struct json_value *parent, const char *end, int depth)
{
	struct json_value **link = &parent->first;

	if (take(at, end))
		return true;
	do {
		const char *key = parent->type == JSON_OBJECT ? parse_text(at) : "";

		if (!key || (parent->type == JSON_OBJECT && !take(at, ":")))
			return false;
		*link = parse_value(at, depth + 1);
		if (!*link)
			return false;
		(*link)->key = key;
		link = &(*link)->next;
	} while (take(at, ","));
	return take(at, end);
}

static struct json_value *parse_value(char **at, int depth)
{
	struct json_value *value = allocated(malloc(sizeof(*value)));
	bool whole = depth < MAX_DEPTH;
	char *start;

	*value = (struct json_value){ .key = "", .text = "" };
	if (take(at, "{")) {
		value->type = JSON_OBJECT;
		whole = whole && parse_members(at, value, "}", depth);
	} else if (take(at, "[")) {
		value->type = JSON_LIST;
		whole = whole && parse_members(at, value, "]", depth);
	} else if (**at == '"') {
		value->type = JSON_TEXT;
		value->text = parse_text(at);
		whole = value->text;
	} else if (**at == 't' || **at == 'f') {
		value->type = JSON_BOOL;
		value->number = **at == 't';
		whole = take(at, value->number ? "true" : "false");
	} else if (!take(at, "null")) {
		start = *at;
		value->type = JSON_NUMBER;
		value->number = strtod(start, at);
		whole = *at != start;
	}
	return whole ? value : NULL;
}

struct json_value *parse_json(char *text)
{
	struct json_value *value;

	/* Some editors add a byte order mark. */
	take(&text, "\xef\xbb\xbf");
	value = parse_value(&text, 0);
	return take(&text, "") && !*text ? value : NULL;
}

const struct json_value *json_member(const struct json_value *object, const char *key)
{
	static const struct json_value null = { .key = "", .text = "" };

	for (const struct json_value *member = object->first; member; member = member->next)
		if (!strcmp(member->key, key))
			return member;
	return &null;
}
