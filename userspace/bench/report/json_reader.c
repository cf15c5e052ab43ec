// SPDX-License-Identifier: GPL-2.0-only
/* A small JSON parser. It is not a library, so that a compiler and make can build yesbench. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "json_reader.h"
#include "lib/cli.h"

#define MAX_DEPTH	32

/* Skips white space, and then @word if that comes next. Returns whether it did. */
static bool consume(char **cursor, const char *word)
{
	*cursor += strspn(*cursor, " \t\r\n");
	if (strncmp(*cursor, word, strlen(word)))
		return false;
	*cursor += strlen(word);
	return true;
}

/* Strings are only compared and shown, so an escape outside printable ASCII becomes a '?'. */
static char parse_escape(char **cursor)
{
	char letter = **cursor;
	char digits[5] = {};
	long code;

	(*cursor)++;
	if (letter != 'u')
		return strchr("\"\\/", letter) ? letter : '?';
	memcpy(digits, *cursor, strnlen(*cursor, 4));
	*cursor += strlen(digits);
	code = strtol(digits, NULL, 16);
	return code < ' ' || code > '~' ? '?' : code;
}

/* Unescapes the string in place. Returns NULL if it is malformed. */
static const char *parse_string(char **cursor)
{
	char *start, *to;

	if (!consume(cursor, "\""))
		return NULL;
	start = *cursor;
	for (to = start; **cursor != '"'; to++) {
		unsigned char byte = **cursor;

		if (byte < ' ')
			return NULL;
		(*cursor)++;
		if (byte != '\\')
			*to = byte;
		else if (**cursor != '\0')
			*to = parse_escape(cursor);
		else
			return NULL;
	}
	(*cursor)++;
	*to = '\0';
	return start;
}

static struct json_value *parse_value(char **cursor, int depth);

static bool parse_members(char **cursor, struct json_value *parent, const char *end, int depth)
{
	struct json_value **link = &parent->first;

	if (consume(cursor, end))
		return true;
	do {
		const char *key = parent->type == JSON_OBJECT ? parse_string(cursor) : "";

		if (!key || (parent->type == JSON_OBJECT && !consume(cursor, ":")))
			return false;
		*link = parse_value(cursor, depth + 1);
		if (!*link)
			return false;
		(*link)->key = key;
		link = &(*link)->next;
	} while (consume(cursor, ","));
	return consume(cursor, end);
}

static struct json_value *parse_value(char **cursor, int depth)
{
	struct json_value *value = allocated(malloc(sizeof(*value)));
	bool valid = depth < MAX_DEPTH;
	char *start;

	*value = (struct json_value){ .key = "", .text = "" };
	if (consume(cursor, "{")) {
		value->type = JSON_OBJECT;
		valid = valid && parse_members(cursor, value, "}", depth);
	} else if (consume(cursor, "[")) {
		value->type = JSON_LIST;
		valid = valid && parse_members(cursor, value, "]", depth);
	} else if (**cursor == '"') {
		value->type = JSON_TEXT;
		value->text = parse_string(cursor);
		valid = value->text;
	} else if (**cursor == 't' || **cursor == 'f') {
		value->type = JSON_BOOL;
		value->number = **cursor == 't';
		valid = consume(cursor, value->number ? "true" : "false");
	} else if (!consume(cursor, "null")) {
		start = *cursor;
		value->type = JSON_NUMBER;
		value->number = strtod(start, cursor);
		valid = *cursor != start;
	}
	return valid ? value : NULL;
}

struct json_value *parse_json(char *text)
{
	struct json_value *value;

	/* Some editors add a byte order mark. */
	consume(&text, "\xef\xbb\xbf");
	value = parse_value(&text, 0);
	/* Only white space may follow. */
	consume(&text, "");
	return *text == '\0' ? value : NULL;
}

const struct json_value *json_member(const struct json_value *object, const char *key)
{
	static const struct json_value null = { .key = "", .text = "" };

	for (const struct json_value *member = object->first; member; member = member->next)
		if (!strcmp(member->key, key))
			return member;
	return &null;
}
