// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays the recorded output of real prompt libraries, and expects the keys that worked then.
 * "RECORD=1 scripts/python tests/long/toolkits.py" records them again.
 */
#include <glob.h>

#include "harness.h"
#include "player.h"
#include "support.h"

/* The recorder had yesfeed's width for a log. */
#define COLUMNS		200
#define WAIT_SECONDS	12

/* Undoes the recorder's escapes. */
static char *take_field(char **line)
{
	char *field = strsep(line, "\t\n"), *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	while (*field) {
		unsigned int count = 1, byte;
		int length = 0;

		if (sscanf(field, "\\*%u;%n", &count, &length) == 1)
			field += length;
		if (sscanf(field, "\\%3o", &byte) == 1)
			field += 4;
		else
			byte = *field++;
		while (count--)
			fputc(byte, out);
	}
	fclose(out);
	return text;
}

static void replay(struct __test_metadata *_metadata, const char *path)
{
	FILE *file = fopen(path, "r");
	char *whole = NULL;
	size_t size;

	ASSERT_NE(NULL, file);
	for (int number = 1; getline(&whole, &size, file) > 0; number++) {
		struct event event = { .seconds = WAIT_SECONDS };
		char *line = whole, *first = take_field(&line);
		const char *options[30] = {}, *got;

		if (!strcmp(first, "options")) {
			for (int i = 0; *line; i++)
				options[i] = take_field(&line);
			begin(options, COLUMNS);
			continue;
		}
		event.mode = atoi(first);
		event.wait = atoi(take_field(&line));
		event.program = take_field(&line);
		event.prints = take_field(&line);
		event.gets = take_field(&line);
		got = play(&event);
		EXPECT_STREQ(event.gets, got) {
			TH_LOG("%s:%d", path, number);
			break;
		}
	}
	fclose(file);
}

TEST(each_recording_gets_the_same_keys)
{
	glob_t found;

	/* An installed collection is flat. */
	ASSERT_EQ(0, chdir(in_tree(access("recordings", F_OK) ? "tests/feed/recordings" :
								"recordings")));
	ASSERT_EQ(0, glob("*", 0, NULL, &found));
	for (size_t i = 0; i < found.gl_pathc; i++)
		replay(_metadata, found.gl_pathv[i]);
}

TEST_HARNESS_MAIN
