// SPDX-License-Identifier: GPL-2.0-only
/* Choosing rows from the table of trials, and running each. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check/report/report.h"
#include "lib/child.h"
#include "lib/cli.h"
#include "lib/device.h"
#include "lib/processes.h"
#include "trials.h"

/* A set of trials has a bit for each row. */
#define MAX_TRIALS	32
#define BIT(index)	(1U << (index))

/* Returns whether the @size bytes at @name match @trial. A hyphen matches a space. */
static bool is_named(const char *trial, const char *name, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (name[i] != trial[i] && !(name[i] == '-' && trial[i] == ' '))
			return false;
	return !trial[size];
}

/* Returns the row of the first name in a comma-separated list, or trial_count if there is none. */
static int find_trial(const char *names)
{
	int i = FIRST_TRIAL;

	while (i < trial_count &&
	       !is_named(get_trial(i).description.name, names, strcspn(names, ",")))
		i++;
	return i;
}

/* Returns the set of trials in a comma-separated list, which may be NULL. */
static unsigned int parse_names(const char *names)
{
	unsigned int set = 0;

	while (names) {
		size_t size = strcspn(names, ",");
		int index = find_trial(names);

		if (index == trial_count)
			fail(0, "unknown trial '%.*s'; use --list to see the names", (int)size,
			     names);
		set |= BIT(index);
		names = names[size] ? names + size + 1 : NULL;
	}
	return set;
}

void list_trials(void)
{
	for (int i = FIRST_TRIAL; i < trial_count; i++) {
		for (const char *name = get_trial(i).description.name; *name; name++)
			putchar(*name == ' ' ? '-' : *name);
		putchar('\n');
	}
}

static struct result run_once(const struct check_request *request, const struct setup *setup)
{
	if (request->connect)
		return run_on_tcp(request, setup);
	return run_on_pipes(request, setup);
}

struct result run_plain(const struct check_request *request)
{
	struct setup setup = get_trial(PLAIN_RUN).setup;

	if (parse_names(request->skip) & parse_names("half-close"))
		setup.exchange = send_and_close_server;
	leave_inherited_children(request->command);
	return run_once(request, &setup);
}

/* One run of a trial, as it is passed to a child process and back. */
struct run {
	struct check_request request;
	const struct trial *trial;
	struct result result;
};

static void run_as_child(void *data)
{
	struct run *run = data;

	run->request.content = run->trial->make_content(run->request.length);
	run->result = run_once(&run->request, &run->trial->setup);
	run->result.line_length = run->request.content.line_length;
}

/* Each run has its own process, so that it leaves no threads, descriptors or signal mask behind. */
static struct result run_isolated(const struct check_request *request, const struct trial *trial,
				  uint64_t length)
{
	struct run run = { .request = *request, .trial = trial };
	int status;

	run.request.length = length;
	status = run_in_child(run_as_child, &run, sizeof(run), SIGTERM);
	if (status < 0)
		fail(errno, "cannot run a trial");
	/* The child has printed the reason for its own failure. */
	if (status)
		end_like(status);
	if (run.result.interrupted)
		fail(0, "interrupted by a signal");
	if (!run.result.received && could_not_run(run.result.status)) {
		failure_status = shell_status(&run.result);
		fail(0, "the command could not be run");
	}
	return run.result;
}

static const uint64_t *lengths_for(const struct check_request *request, const struct trial *trial)
{
	return request->connect ? trial->on_tcp : trial->on_pipes;
}

/* Makes one run. If it fails, a control run shows whether the trial's content was the cause. */
static struct verdict run_and_judge(const struct check_request *request, struct trial trial,
				    uint64_t length)
{
	struct verdict verdict = judge(&trial.description, run_isolated(request, &trial, length));
	struct verdict control;

	if (verdict.outcome != FAILED || !trial.make_control)
		return verdict;
	trial.make_content = trial.make_control;
	trial.description.cause = trial.control_cause;
	control = judge(&trial.description, run_isolated(request, &trial, length));
	return control.outcome == FAILED ? control : verdict;
}

/*
 * Makes a run for each length, and returns the first verdict that is not a pass, or else the last
 * pass. After one run has passed, a run that is skipped is ignored.
 */
static struct verdict run_each_length(const struct check_request *request, struct trial trial)
{
	struct verdict latest = { .outcome = SKIPPED };

	for (const uint64_t *length = lengths_for(request, &trial); *length != UNKNOWN; length++) {
		struct verdict verdict = run_and_judge(request, trial, *length);

		if (verdict.outcome == SKIPPED && latest.outcome == PASSED)
			continue;
		latest = verdict;
		if (latest.outcome != PASSED)
			break;
	}
	return latest;
}

static bool has_second_variant(const struct check_request *request, const struct trial *trial)
{
	if (request->connect)
		return trial->second_exchange && request->listen;
	return trial->second_input || trial->second_output;
}

static struct trial make_second_variant(const struct check_request *request, struct trial trial)
{
	if (request->connect) {
		trial.setup.exchange = trial.second_exchange;
		return trial;
	}
	if (trial.second_input)
		trial.setup.input = trial.second_input;
	if (trial.second_output)
		trial.setup.output = trial.second_output;
	/* A relay may need ordinary pipes, as long as it fails with an error on anything else. */
	trial.description.requirement = MAY_GIVE_UP;
	return trial;
}

static struct verdict run_trial(const struct check_request *request, struct trial trial)
{
	struct verdict first = run_each_length(request, trial), second;

	if (first.outcome != PASSED || !has_second_variant(request, &trial))
		return first;
	second = run_each_length(request, make_second_variant(request, trial));
	/* This trial looks only for spinning. Other trials test how the relay handles EAGAIN. */
	if (trial.setup.pace.watches && second.outcome != NOTED)
		return first;
	return second;
}

/* Returns why the trial cannot run, or NULL. @failed is the set of trials that have failed. */
static const char *find_skip_reason(const struct check_request *request, const struct trial *trial,
				    unsigned int failed)
{
	int device;

	if (!lengths_for(request, trial))
		return request->connect ? "it is not for proxies" : "it is for proxies";
	if (failed & BIT(FIRST_RUN))
		return "a plain run fails already";
	if (failed & parse_names(trial->needs_to_pass))
		return "it builds on a trial that failed";
	if ((trial->setup.pace.stops || trial->setup.pace.watches) && !request->command[0])
		return "it needs the command";
	if (trial->needs_server && !request->listen)
		return "it needs --listen";
	if (trial->setup.input != FAILING_DEVICE)
		return NULL;
	device = open_failing_device(DEFAULT_LINE, 0);
	if (device < 0 && is_module_missing(errno))
		return "it needs the module";
	if (device < 0)
		return "it needs " YESDEV_PATH ", which cannot be used";
	close(device);
	return NULL;
}

static void ignore(const struct thread *thread, void *data)
{
}

/* In "--trials slow cat", the name of the trial would be taken for the command. */
static void reject_name_as_command(char **command)
{
	if (!command[0] || !strcmp(command[-1], "--") || find_trial(command[0]) == trial_count)
		return;
	fail(0, "write --trials=%s to run that trial, or -- %s to check a command of that name",
	     command[0], command[0]);
}

/* With no names, every trial that applies is selected. The first run always is. */
static bool is_selected(const struct check_request *request, unsigned int named, int index)
{
	struct trial trial = get_trial(index);

	if (index == FIRST_RUN)
		return true;
	if (named)
		return named & BIT(index);
	return lengths_for(request, &trial);
}

int run_trials(const struct check_request *request)
{
	unsigned int named = parse_names(*request->trials ? request->trials : NULL);
	unsigned int skipped = parse_names(request->skip), failed = 0;
	static struct description descriptions[MAX_TRIALS];
	static struct verdict verdicts[MAX_TRIALS];
	struct check_request updated = *request;
	bool any_ran = false;
	int count = 0;

	if (!named)
		reject_name_as_command(request->command);
	if (!visit_descendants(getpid(), ignore, NULL))
		fail(0, "the trials need /proc/PID/task/TID/children, which is not available here");
	/* If SIGCHLD were ignored, the kernel would discard each run's status. */
	if (signal(SIGCHLD, SIG_DFL) == SIG_ERR)
		fail(errno, "cannot restore the default action of SIGCHLD");

	for (int i = FIRST_RUN; i < trial_count; i++) {
		struct verdict verdict = { .outcome = SKIPPED };
		struct trial trial = get_trial(i);

		if (!is_selected(request, named, i))
			continue;
		if (skipped & BIT(i))
			verdict.why = "--skip names it";
		else
			verdict.why = find_skip_reason(request, &trial, failed);
		if (!verdict.why)
			verdict = run_trial(&updated, trial);
		if (i == FIRST_RUN)
			updated.proxy_serves_again = verdict.result.serves_again;
		if (verdict.outcome == FAILED || (verdict.outcome == NOTED && named))
			failed |= BIT(i);
		/* The first run is reported only if it fails. */
		if (i == FIRST_RUN && !failed)
			continue;

		if (verdict.outcome != SKIPPED)
			any_ran = true;
		descriptions[count] = trial.description;
		verdicts[count] = verdict;
		count++;
		if (!request->json)
			print_verdict(&trial.description, &verdict);
		if (fflush(stdout))
			fail(errno, "standard output");
	}
	if (!any_ran)
		fail(0, "none of these trials can run here");
	if (request->json)
		print_verdicts_as_json(descriptions, verdicts, count, !failed);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
