// SPDX-License-Identifier: GPL-2.0-only
/* Whole jobs, each timed from start to exit. A script fails unless it got the job right. */
#include <stdlib.h>
#include <unistd.h>

#include "bench.h"

#define SCRIPT_SECONDS	600

#define ASK	"ask='for ((i = 0; i < AMOUNT; i++)); do " \
		"read -p \"Step $i? \" a; [[ $a == y ]] || exit 1; done'; export ask; "

#define RELAY_COMMAND	"dd bs=128K status=none"
#define UNCHECKED	RELAY_COMMAND " iflag=fullblock,count_bytes count=${AMOUNT}G < <(\"$YES\")"

const struct producer scripts[] = {
	{ .name = "yesfeed", .kind = ANSWERER,
	  .script = ASK "\"$YESFEED\" --tty -- bash -c \"$ask\" >/dev/null" },
	{ .name = "expect", .kind = ANSWERER | REFERENCE, .path = "expect",
	  .script = ASK "expect -c 'spawn bash -c $env(ask); "
		    "expect -exact {? } {send y\\r; exp_continue} eof; "
		    "exit [lindex [wait] 3]' >/dev/null" },
	{ .name = "yescheck", .kind = RELAY,
	  .script = "\"$YESCHECK\" --bytes ${AMOUNT}G -- " RELAY_COMMAND " >/dev/null" },
	{ .name = "to-null", .kind = RELAY | REFERENCE, .path = "dd",
	  .script = UNCHECKED " >/dev/null" },
	{ .name = "to-pipe", .kind = RELAY, .path = "pv",
	  .script = UNCHECKED " | pv -q >/dev/null" },
	{}
};

void script_output(struct trial *trial)
{
	const char *argv[6] = { "bash", "-o", "pipefail", "-c", trial->producer->script, NULL };
	char amount[32];
	int status;

	trial->amount = trial->row->amount;
	snprintf(amount, sizeof(amount), "%.0f", trial->amount);
	setenv("AMOUNT", amount, true);
	setenv("YES", find_our_yes(), true);
	setenv("YESCHECK", find_ours("yescheck"), true);
	setenv("YESFEED", find_ours("yesfeed"), true);

	alarm(SCRIPT_SECONDS);
	trial->start = now();
	trial->cpu_seconds = reap(spawn("bash", argv, -1, -1, -1), &status);
	trial->end = now();
	if (status)
		fail(0, "%s: the job failed", trial->producer->name);
}
