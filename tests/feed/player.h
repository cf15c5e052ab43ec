/* SPDX-License-Identifier: GPL-2.0-only */
/* Plays a command to yesfeed's dialogue. Time is a number here, so nothing sleeps. */
#ifndef PLAYER_H
#define PLAYER_H

#include "feed/feed.h"

#define TICK		0.05
#define STOPS		"(stops)"
#define FINISHES	"(finishes)"

enum mode { LINE_MODE, RAW, SILENT, RAW_ECHO };

/* The command prints, and then stays in one state for @seconds, or until it gets keys. */
struct event {
	const char *prints;
	enum mode mode;
	enum wait wait;
	double seconds;
	const char *gets;	/* NULL for nothing */
	const char *program;
	pid_t reader;
	bool running, unread, indirect;
};

extern struct screen screen;
extern struct dialogue dialogue;

/* @options are yesfeed's, and end in NULL. */
void begin(const char *const options[], int columns);
/* Returns the keys, STOPS, or "". It returns FINISHES only to an event that expects it. */
const char *play(const struct event *event);

#endif
