// SPDX-License-Identifier: GPL-2.0-only
/* The event loop: it relays the output, inspects the command, and does what the dialogue says. */
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "feed.h"
#include "lib/cli.h"
#include "lib/clock.h"
#include "terminal.h"

/* The polling interval in seconds. It is short just after output, and grows during silence. */
#define FIRST_PAUSE	0.00001
#define LONGEST_PAUSE	0.25
/*
 * Scanning /proc takes time. Unless a reader is blocked on the terminal, a scan waits until the
 * output has paused for OUTPUT_PAUSE seconds, or until LONGEST_GAP has passed since the last scan.
 */
#define OUTPUT_PAUSE	0.001
#define LONGEST_GAP	0.05

struct session {
	struct terminal terminal;
	struct dialogue dialogue;
	struct report report;
	double quiet_since;	/* the time of the last output or key */
	double inspected_at;	/* when the last inspection ended */
	double inspection_took;	/* how many seconds it lasted */
};

/* Kills the command and exits. @why is NULL if --timeout has expired. */
static noreturn void stop(struct session *session, const char *why)
{
	kill_command(&session->terminal.command, session->terminal.master);
	relay_last_output(&session->terminal, true);
	report_stop(&session->report, &session->dialogue, why);
}

/*
 * Sends the replies to the command's terminal queries, and returns whether it sent any. In
 * canonical mode they are not sent, because they would be echoed and read as part of an answer.
 */
static bool reply(struct terminal *terminal, const struct tty_state *tty)
{
	char *replies = terminal->screen.replies;
	bool due = *replies && tty->raw;

	if (due)
		type_keys(terminal, replies);
	if (due || (tty->activity.wait > WAIT_UNKNOWN && !tty->activity.running))
		*replies = '\0';
	return due;
}

static void inspect(struct session *session)
{
	struct terminal *terminal = &session->terminal;
	double start = now();
	struct tty_state tty = inspect_terminal(terminal);
	struct action action;

	tty.now = now();
	session->inspected_at = tty.now;
	session->inspection_took = tty.now - start;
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

static bool should_inspect(const struct session *session)
{
	double gap = now() - session->inspected_at;

	if (has_blocked_reader(&session->terminal) && session->inspected_at < session->quiet_since)
		return true;
	/* A build may have hundreds of processes, and needs the CPUs more than we do. */
	return gap > 4 * session->inspection_took &&
	       (now() > session->quiet_since + OUTPUT_PAUSE || gap > LONGEST_GAP ||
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
	/* The default timer slack is longer than a question takes. Failure only costs speed. */
	prctl(PR_SET_TIMERSLACK, 1UL);
	session.quiet_since = now();

	while (!terminal->command.ended) {
		double pause = FIRST_PAUSE + (now() - session.quiet_since) / 4;

		await(&terminal->command, &master, MIN(pause, LONGEST_PAUSE));
		if (master.revents && relay_output(terminal))
			session.quiet_since = now();
		if (!terminal->command.ended && should_inspect(&session))
			inspect(&session);
		if (request->timeout && !terminal->command.ended &&
		    now() > session.quiet_since + request->timeout && !relay_output(terminal))
			stop(&session, NULL);
	}
	relay_last_output(terminal, WIFSIGNALED(terminal->command.status));
	report_end(&session.report, &session.dialogue, WIFEXITED(terminal->command.status));
	end_like(terminal->command.status);
}
