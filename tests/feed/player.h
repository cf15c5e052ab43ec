/* SPDX-License-Identifier: GPL-2.0-only */
/* Plays a command to yesfeed's dialogue. Time is a number here, so nothing sleeps. */
#ifndef PLAYER_H
#define PLAYER_H

#include "feed/feed.h"

#define TICK		0.05
#define STOPS		"(stops)"
#define FINISHES	"(finishes)"

/* The terminal's mode. The recordings store these values, so their order must not change. */
enum mode {
	LINE_MODE,	/* canonical, with echo */
	RAW,		/* raw, without echo */
	SILENT,		/* canonical, without echo */
	RAW_ECHO,	/* raw, with echo */
};

/* The command prints, and then stays in one state for @seconds, or until it gets keys. */
struct event {
	const char *prints;
	enum mode mode;
	enum wait_state wait;
	double seconds;
	const char *gets;	/* the keys that it should get, or NULL for none */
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
