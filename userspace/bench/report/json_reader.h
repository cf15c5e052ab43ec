/* SPDX-License-Identifier: GPL-2.0-only */
/* A small JSON parser. It is not a library, so that a compiler and make can build yesbench. */
#ifndef JSON_READER_H
#define JSON_READER_H

enum json_type { JSON_NULL, JSON_BOOL, JSON_NUMBER, JSON_TEXT, JSON_LIST, JSON_OBJECT };

struct json_value {
	enum json_type type;
	const char *key, *text;		/* each is empty if there is none */
	double number;			/* true is 1 */
	struct json_value *first, *next;
};

/* Returns NULL unless @text is one whole value. The values point into @text, which is changed. */
struct json_value *parse_json(char *text);
/* A key that is missing gives a null value, so that calls can be chained. */
const struct json_value *json_member(const struct json_value *object, const char *key);

#endif
