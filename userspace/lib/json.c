// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "json.h"

static void put_string(FILE *file, const char *text)
{
	fputc('"', file);
	for (; *text; text++) {
		if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
			fprintf(file, "\\u%04x", *text);
		else
			fputc(*text, file);
	}
	fputc('"', file);
}

static FILE *start_value(struct json *json, const char *key)
{
	if (json->has_value)
		fputs(json->on_new_line ? "," : ", ", json->file);
	if (json->on_new_line)
		fprintf(json->file, "\n%*s", json->depth, "");
	if (key) {
		put_string(json->file, key);
		fputs(": ", json->file);
	}
	json->has_value = true;
	json->on_new_line = false;
	return json->file;
}

void json_open(struct json *json, const char *key, char bracket)
{
	fputc(bracket, start_value(json, key));
	json->has_value = false;
	json->depth++;
}

void json_close(struct json *json, char bracket)
{
	fprintf(json->file, --json->depth ? "%c" : "%c\n", bracket);
	json->has_value = true;
}

void json_text(struct json *json, const char *key, const char *text)
{
	if (text)
		put_string(start_value(json, key), text);
	else
		fputs("null", start_value(json, key));
}

void json_number(struct json *json, const char *key, int digits, double number)
{
	if (isfinite(number))
		fprintf(start_value(json, key), "%.*g", digits, number);
	else
		json_text(json, key, NULL);
}

void json_count(struct json *json, const char *key, uint64_t count)
{
	if (count != UINT64_MAX)
		fprintf(start_value(json, key), "%ju", (uintmax_t)count);
	else
		json_text(json, key, NULL);
}

void json_bool(struct json *json, const char *key, bool value)
{
	fputs(value ? "true" : "false", start_value(json, key));
}
