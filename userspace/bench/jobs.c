// SPDX-License-Identifier: GPL-2.0-only
/* Whole jobs, each timed from start to exit. A script fails unless it got the job right. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"
#include "lib/processes.h"

#define SCRIPT_SECONDS	600

#define ASK	"ask='for ((i = 0; i < AMOUNT; i++)); do " \
		"read -p \"Step $i? \" a; [[ $a == y ]] || exit 1; done'; export ask; "
#define EXPECTS_END	"; exit [lindex [wait] 3]'"

const struct job question_jobs[] = {
	{ "yesfeed", ASK "\"$0\" --yes -- bash -c \"$ask\"", NULL },
	{ "expect", ASK "expect -c 'spawn bash -c $env(ask); "
		    "expect -exact {? } {send y\\r; exp_continue} eof" EXPECTS_END, NULL },
	{}
};

#define HAS_PACKAGE	" && grep -c -e demo -e 2.0.0 -e small -e Ada package.json | grep -x 4"
#define NPM_RULES	"--when name:=demo --when version:=2.0.0 --when author:=Ada " \
			"--when 'description:=a small one' --line ''"
#define NPM_REPLIES	"-re {name: \\(} {send demo\\r; exp_continue} " \
			"-re {version: \\(} {send 2.0.0\\r; exp_continue} " \
			"{description: } {send {a small one}; send \\r; exp_continue} " \
			"{author: } {send Ada\\r; exp_continue} " \
			"-re {(point|command|repository|keywords|license|type|OK)[:?] } " \
			"{send \\r; exp_continue} eof"

const struct job npm_jobs[] = {
	{ "yesfeed", "\"$0\" " NPM_RULES " -- npm init" HAS_PACKAGE, NULL },
	{ "expect", "expect -c 'spawn npm init; expect " NPM_REPLIES EXPECTS_END HAS_PACKAGE,
	  NULL },
	{}
};

/* The agent is running already, as it is on a desktop, and has timed its hash. */
#define GPG	"export GNUPGHOME=$PWD TERM=xterm; "
#define AGENT	GPG "echo \"pinentry-program $(type -P pinentry-curses)\" >gpg-agent.conf; " \
		"gpg -q --batch --passphrase first -c -o first.gpg gpg-agent.conf; : >plain"

const struct job pinentry_jobs[] = {
	{ "yesfeed", GPG "\"$0\" --when 'Passphrase=a long one, 42' -- gpg -c plain", AGENT },
	{ "expect", GPG "expect -c 'spawn gpg -c plain; "
		    "expect Passphrase: {send \"a long one, 42\\r\"; exp_continue} eof" EXPECTS_END,
	  AGENT },
	{}
};

#define FLOOD	"\"$YES\" the quick brown fox jumps over the lazy dog | head -c ${AMOUNT}MB"

const struct job flood_jobs[] = {
	{ "yesfeed", "exec \"$0\" --yes -- sh -c '" FLOOD "'", NULL },
	{ "script", "SHELL=/bin/sh exec \"$0\" -qec '" FLOOD "' /dev/null </dev/null", NULL },
	{}
};

#define RELAY_COMMAND	"dd bs=128K status=none"
#define UNCHECKED	RELAY_COMMAND " iflag=fullblock,count_bytes count=${AMOUNT}G < <(\"$YES\")"

const struct job relay_jobs[] = {
	{ "yescheck", "\"$0\" --bytes ${AMOUNT}G -- " RELAY_COMMAND, NULL },
	{ "to-null", UNCHECKED, NULL },
	{ "to-pipe", UNCHECKED " | pv -q", NULL },
	{}
};

#define FEED	"\"${YES%/*}/yesfeed\" --bytes ${AMOUNT}G | "

const struct job tap_jobs[] = {
	{ "yescheck", FEED "\"$0\" --tap 2>/dev/null | pv -q", NULL },
	{ "untapped", FEED "pv -q", NULL },
	{}
};

#define EMIT	"\"$0\" --emit --seed 1 --bytes ${AMOUNT}G >file"
#define FIO	"\"$0\" --name=file --filename=file --size=${AMOUNT}G --bs=128k --rw=write " \
		"--fallocate=none --verify=crc32c "

const struct job write_jobs[] = {
	{ "yescheck", EMIT, NULL },
	{ "fio", FIO "--do_verify=0", NULL },
	{}
};

const struct job verify_jobs[] = {
	{ "yescheck", "\"$0\" --verify --seed 1 --bytes ${AMOUNT}G <file", EMIT },
	{ "fio", FIO "--verify_only", FIO "--do_verify=0" },
	{}
};

static void run_script(struct run *run, const char *script)
{
	const char *argv[7] = { "bash", "-o", "pipefail", "-c", script, run->producer->path };
	char amount[32];
	siginfo_t ended;
	int status;
	pid_t pid;

	run->amount = run->row->amount;
	snprintf(amount, sizeof(amount), "%.0f", run->amount);
	setenv("AMOUNT", amount, true);
	setenv("YES", find_our_yes(), true);

	alarm(SCRIPT_SECONDS);
	run->start = now();
	pid = spawn("bash", argv, -1, open("/dev/null", O_WRONLY | O_CLOEXEC), -1);
	waitid(P_PID, pid, &ended, WEXITED | WNOWAIT);
	run->end = run->row->by_cpu_time ? run->start + read_cpu_time(pid) : now();
	run->cpu_seconds = reap(pid, &status);
	if (status)
		fail(0, "%s: the job failed", run->producer->name);
}

void probe_job(struct run *run)
{
	const struct job *job = run->row->jobs;
	char folder[] = "/dev/shm/yesbench.XXXXXX";
	int status;
	pid_t pid;

	while (strcmp(job->producer, run->producer->name))
		job++;
	if (!mkdtemp(folder) || chdir(folder))
		fail(errno, "cannot make a folder in /dev/shm");
	/* The job has a process of its own, so that the folder goes even if it fails. */
	pid = fork_child();
	if (!pid) {
		if (job->setup)
			run_script(run, job->setup);
		run_script(run, job->script);
		_exit(0);
	}
	reap(pid, &status);
	reap(spawn("rm", (const char *[]){ "rm", "-rf", folder, NULL }, -1, -1, -1), NULL);
	if (status)
		give_up();
}

/* An exact amount is counted. The peers need head for that, and are ended by it. */
void probe_exact(struct run *run)
{
	pin(0, run->row->cpus);
	run_script(run, run->producer->start == start_yesfeed ?
		   "(($(\"$0\" --bytes ${AMOUNT}G | wc -c) == AMOUNT << 30))" :
		   "(($( (exec -a yes \"$0\") | head -c ${AMOUNT}G | wc -c) == AMOUNT << 30))");
}

static double read_key(const char *json, const char *key)
{
	const char *found = strstr(json, key);

	return found ? atof(found + strlen(key)) : 0;
}

/* The speed is the one that yescheck reports, for its usual second. */
void time_yescheck(struct run *run)
{
	const char *argv[8] = { "yescheck", "--json", find_program(run->row) };
	char json[512] = {};
	int ends[2], status;

	for (int i = 1; run->row->words[i]; i++)
		argv[2 + i] = run->row->words[i];
	make_pipe(ends);
	run->cpu_seconds = reap(spawn(find_ours("yescheck"), argv, -1, ends[1], -1), &status);
	if (status || read(ends[0], json, sizeof(json) - 1) <= 0)
		fail(0, "yescheck did not find '%s' intact", argv[2]);
	run->amount = read_key(json, "\"received\":") / GIB;
	run->end = read_key(json, "\"seconds\":");
}
