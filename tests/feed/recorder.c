// SPDX-License-Identifier: GPL-2.0-only
/*
 * Linked around yesfeed, this appends its dialogue to $RECORDINGS/$TAP_NAME, for replay_test.
 * A line has fields that tabs divide. It holds the options, or else one of the player's events.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/cli.h"
#include "recorder.h"

/* A longer run of one byte is written as \*COUNT; and that byte. */
#define RUN_MAX	8

static FILE *recording, *printed;
static char *output;
static size_t output_size;

static void write_field(const char *text)
{
	fputc('\t', recording);
	for (size_t run; *text; text += run) {
		run = strspn(text, (char[]){ *text, '\0' });
		if (run > RUN_MAX)
			fprintf(recording, "\\*%zu;", run);
		else
			run = 1;
		if ((unsigned char)*text < ' ' || *text == '\\' || *text == 0x7f)
			fprintf(recording, "\\%03o", *text);
		else
			fputc(*text, recording);
	}
}

static void end_line(void)
{
	if (fputc('\n', recording) == EOF || fflush(recording))
		fail(errno, "cannot write the recording");
}

static enum mode mode_of(const struct tty_state *tty)
{
	if (tty->raw)
		return tty->echoes ? RAW_ECHO : RAW;
	return tty->echoes ? LINE_MODE : SILENT;
}

struct request __wrap_parse_feed_options(int argc, char *argv[])
{
	struct request request = __real_parse_feed_options(argc, argv);
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", getenv("RECORDINGS"), getenv("TAP_NAME"));
	recording = fopen(path, "ae");
	if (!recording)
		fail(errno, "cannot open '%s'", path);
	printed = allocated(open_memstream(&output, &output_size));
	fputs("options", recording);
	for (char **option = argv + 1; option < request.command; option++)
		write_field(*option);
	end_line();
	return request;
}

char *__wrap_take_output(struct screen *screen, const char *bytes, size_t size, char *safe)
{
	fwrite(bytes, 1, size, printed);
	return __real_take_output(screen, bytes, size, safe);
}

struct action __wrap_step(struct dialogue *dialogue, const struct tty_state *tty)
{
	struct action action = __real_step(dialogue, tty);

	if (!action.keys && !action.stop && !action.finished)
		return action;
	fclose(printed);
	fprintf(recording, "%d\t%d", mode_of(tty), tty->activity.wait);
	write_field(tty->activity.program);
	write_field(output);
	if (action.keys)
		write_field(action.keys);
	else
		write_field(action.stop ? STOPS : FINISHES);
	end_line();
	printed = allocated(open_memstream(&output, &output_size));
	return action;
}
