/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing JSON. Inside a list, or at the top, a value's @key is NULL. */
#ifndef JSON_H
#define JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct json {
	FILE *file;
	int depth;
	bool has_value;		/* the next one needs a comma */
	bool on_new_line;	/* set this to start the next value on a line of its own */
};

/* @bracket is '{' or '[', and then '}' or ']'. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);
/* NULL, a number that is not finite, and UINT64_MAX are each written as null. */
void json_text(struct json *json, const char *key, const char *text);
void json_number(struct json *json, const char *key, int digits, double number);
void json_count(struct json *json, const char *key, uint64_t count);
void json_bool(struct json *json, const char *key, bool value);

#endif
