// SPDX-License-Identifier: GPL-2.0-only
/* Whole jobs, each timed from start to exit. A script fails unless it got the job right. */
#include <stdlib.h>
#include <string.h>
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

static void run_script(struct trial *trial, const char *script)
{
	const char *argv[7] = { "bash", "-o", "pipefail", "-c", script, trial->producer->path };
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

void script_output(struct trial *trial)
{
	run_script(trial, trial->producer->script);
}

/* An exact amount, counted. The peers need head for that, and are ended by it. */
void exact_output(struct trial *trial)
{
	pin(0, trial->row->cpus);
	run_script(trial, trial->producer->kind == FEED ?
		   "(($(\"$0\" --bytes ${AMOUNT}G | wc -c) == AMOUNT << 30))" :
		   "(($( (exec -a yes \"$0\") | head -c ${AMOUNT}G | wc -c) == AMOUNT << 30))");
}

static double read_key(const char *json, const char *key)
{
	const char *found = strstr(json, key);

	return found ? atof(found + strlen(key)) : 0;
}

/* The speed is the one that yescheck reports, for its usual second. */
void checked_output(struct trial *trial)
{
	const char *argv[8] = { "yescheck", "--json", find_relay(trial->row) };
	char json[512] = {};
	int ends[2], status;

	for (int i = 1; trial->row->relay[i]; i++)
		argv[2 + i] = trial->row->relay[i];
	make_pipe(ends);
	trial->cpu_seconds = reap(spawn(find_ours("yescheck"), argv, -1, ends[1], -1), &status);
	if (status || read(ends[0], json, sizeof(json) - 1) <= 0)
		fail(0, "yescheck did not find '%s' intact", argv[2]);
	trial->amount = read_key(json, "\"received\":") / GIB;
	trial->end = read_key(json, "\"seconds\":");
}
