// SPDX-License-Identifier: GPL-2.0-only
/* The rows that time a whole job, from its start to its exit. The jobs are in jobs.sh. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/plan/producers.h"
#include "bench/produce/launch.h"
#include "bench/system/cpus.h"
#include "bench/system/process.h"
#include "jobs.h"
#include "lib/child.h"
#include "lib/processes.h"

#define SCRIPT_SECONDS	600

/* The scripts are embedded in the program, so that it needs no files beside it. */
#define BUILD_IN(name, file) \
	asm(".pushsection .rodata\n" #name ": .incbin \"" file "\"\n.byte 0\n.popsection")

BUILD_IN(shell_jobs, "bench/measure/jobs.sh");
BUILD_IN(expect_jobs, "bench/measure/jobs.exp");

const struct job question_jobs[] = {
	{ "yesfeed", "questions_yesfeed", NULL }, { "expect", "questions_expect", NULL }, {}
};

const struct job npm_jobs[] = {
	{ "yesfeed", "npm_yesfeed", NULL }, { "expect", "npm_expect", NULL }, {}
};

const struct job pinentry_jobs[] = {
	{ "yesfeed", "pinentry_yesfeed", "start_agent" },
	{ "expect", "pinentry_expect", "start_agent" }, {}
};

const struct job flood_jobs[] = {
	{ "yesfeed", "flood_yesfeed", NULL }, { "script", "flood_script", NULL }, {}
};

const struct job relay_jobs[] = {
	{ "yescheck", "relay_yescheck", NULL }, { "to-null", "relay_to_null", NULL },
	{ "to-pipe", "relay_to_pipe", NULL }, {}
};

const struct job tap_jobs[] = {
	{ "yescheck", "tapped", NULL }, { "untapped", "untapped", NULL }, {}
};

const struct job write_jobs[] = {
	{ "yescheck", "write_yescheck", NULL }, { "fio", "write_fio", NULL }, {}
};

const struct job verify_jobs[] = {
	{ "yescheck", "verify_yescheck", "write_yescheck" },
	{ "fio", "verify_fio", "write_fio" }, {}
};

/* Runs the function @script of jobs.sh, and times it. */
static void run_script(struct run *run, const char *script)
{
	const char *producer = run->producer->path ?: "bash";
	const char *argv[8] = {
		"bash", "-o", "pipefail", "-c", shell_jobs, producer, script, NULL,
	};
	int null = open_null();
	char amount[32];
	siginfo_t ended;
	int status;
	pid_t pid;

	run->amount = run->row->amount;
	snprintf(amount, sizeof(amount), "%.0f", run->amount);
	set_variable("AMOUNT", amount);
	set_variable("DIALOGUES", expect_jobs);
	set_variable("YES", find_our_yes());

	alarm(SCRIPT_SECONDS);
	run->start = now();
	pid = spawn("bash", argv, -1, null, -1);
	/* Leave it unreaped, so that its own CPU time can still be read. */
	if (waitid(P_PID, pid, &ended, WEXITED | WNOWAIT))
		fail(errno, "cannot wait for a child");
	run->end = run->row->by_cpu_time ? run->start + read_cpu_time(pid) : now();
	run->cpu_seconds = reap(pid, &status);
	close(null);
	if (status)
		fail(0, "%s: the job failed", run->producer->name);
}

/* Runs in a child, and leaves its result in the struct run at @data. */
static void run_job(void *data)
{
	struct run *run = data;
	const struct job *job = run->row->jobs;

	while (strcmp(job->producer, run->producer->name))
		job++;
	if (job->setup)
		run_script(run, job->setup);
	run_script(run, job->script);
}

void sample_job(struct run *run)
{
	char folder[] = "/dev/shm/yesbench.XXXXXX";
	int status;

	if (!mkdtemp(folder) || chdir(folder))
		fail(errno, "cannot make a folder in /dev/shm");
	/* The job has a process of its own, so that the folder is removed even if the job fails. */
	status = run_in_child(run_job, run, sizeof(*run), SIGKILL);
	if (status < 0)
		complain(errno, "cannot fork");
	reap(spawn("rm", (const char *[]){ "rm", "-rf", folder, NULL }, -1, -1, -1), NULL);
	if (status)
		give_up();
}

void sample_exact(struct run *run)
{
	pin_to_cpus(0, run->row->cpus);
	run_script(run, run->producer->start == start_yesfeed ? "exact_yesfeed" : "exact_peer");
}

static double read_key(const char *json, const char *key)
{
	const char *found = strstr(json, key);

	if (!found)
		fail(0, "the report of yescheck lacks %s", key);
	return atof(found + strlen(key));
}

/* Takes the speed from the report of yescheck, which runs for its default of one second. */
void time_yescheck(struct run *run)
{
	const char *argv[8] = { "yescheck", "--json", find_program(run->row) };
	char json[512] = {};
	int ends[2], status;
	pid_t pid;

	for (int i = 1; run->row->words[i]; i++)
		argv[2 + i] = run->row->words[i];
	make_pipe(ends);
	pid = spawn(find_sibling("yescheck"), argv, -1, ends[1], -1);
	run->cpu_seconds = reap(pid, &status);
	if (status || read(ends[0], json, sizeof(json) - 1) <= 0)
		fail(0, "yescheck did not find '%s' intact", argv[2]);
	run->amount = read_key(json, "\"received\":") / GIB;
	run->end = read_key(json, "\"seconds\":");
}
