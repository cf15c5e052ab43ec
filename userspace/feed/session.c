// SPDX-License-Identifier: GPL-2.0-only
/* The one loop: relay the output, look at the command, and do what the dialogue says. */
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "feed.h"
#include "lib/cli.h"
#include "lib/clock.h"
#include "terminal.h"

/* We look often just after output, and less often as the silence goes on. */
#define FIRST_PAUSE	0.00001
#define LONGEST_PAUSE	0.25
/* Looking through /proc takes time. Unless there is a reader, it waits for a lull, or for this. */
#define LULL		0.001
#define LONGEST_GAP	0.05

struct session {
	struct terminal terminal;
	struct dialogue dialogue;
	struct report report;
	double quiet_since, looked_at, look_took;
};

/* With no reason, the command has been silent for too long. */
static noreturn void stop(struct session *session, const char *why)
{
	kill_command(&session->terminal.command, session->terminal.master);
	relay_last_output(&session->terminal, true);
	report_stop(&session->report, &session->dialogue, why);
}

/* In line mode a reply would be echoed, and read as part of an answer. */
static bool reply(struct terminal *terminal, const struct tty_state *tty)
{
	char *replies = terminal->screen.replies;
	bool due = *replies && tty->raw;

	if (due)
		type_keys(terminal, replies);
	if (due || (tty->activity.wait > UNCLEAR && !tty->activity.running))
		*replies = '\0';
	return due;
}

static void look(struct session *session)
{
	struct terminal *terminal = &session->terminal;
	double start = now();
	struct tty_state tty = look_at(terminal);
	struct action action;

	tty.now = now();
	session->looked_at = tty.now;
	session->look_took = tty.now - start;
	if (terminal->command.ended || reply(terminal, &tty))
		return;
	action = step(&session->dialogue, &tty);
	report_action(&session->report, &session->dialogue, &action);
	if (action.stop)
		stop(session, action.stop);
	if (action.keys)
		type_keys(terminal, action.keys);
	if (action.keys || action.finished)
		session->quiet_since = now();
}

static bool is_worth_a_look(const struct session *session)
{
	double gap = now() - session->looked_at;

	if (has_blocked_reader(&session->terminal) && session->looked_at < session->quiet_since)
		return true;
	/* A build may have hundreds of processes, and needs the CPUs more than we do. */
	return gap > 4 * session->look_took &&
	       (now() > session->quiet_since + LULL || gap > LONGEST_GAP ||
		has_blocked_reader(&session->terminal));
}

void answer_command(struct request *request)
{
	static struct session session;	/* too large for a small stack */
	struct terminal *terminal = &session.terminal;
	struct pollfd master = { .events = POLLIN };

	open_report(&session.report, request);
	open_terminal(terminal);
	open_dialogue(&session.dialogue, &terminal->screen, &request->answers);
	start_command(&terminal->command, terminal->master, request->command);
	master.fd = terminal->master;
	/* By default a timer may ring later than a whole question takes. */
	prctl(PR_SET_TIMERSLACK, 1UL);
	session.quiet_since = now();

	while (!terminal->command.ended) {
		double pause = FIRST_PAUSE + (now() - session.quiet_since) / 4;

		await(&terminal->command, &master, MIN(pause, LONGEST_PAUSE));
		if (master.revents && relay_output(terminal))
			session.quiet_since = now();
		if (!terminal->command.ended && is_worth_a_look(&session))
			look(&session);
		if (request->timeout && !terminal->command.ended &&
		    now() > session.quiet_since + request->timeout && !relay_output(terminal))
			stop(&session, NULL);
	}
	relay_last_output(terminal, WIFSIGNALED(terminal->command.status));
	report_end(&session.report, &session.dialogue, WIFEXITED(terminal->command.status));
	end_like(terminal->command.status);
}
