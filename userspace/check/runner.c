// SPDX-License-Identifier: GPL-2.0-only
/* Choosing rows from the table of trials, and running each. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/cli.h"
#include "lib/device.h"
#include "lib/processes.h"
#include "report.h"
#include "trials.h"

/* A set of trials has a bit for each row. */
#define MAX_TRIALS	32
#define BIT(index)	(1U << (index))

/* A hyphen will do for a space. */
static bool is_named(const char *trial, const char *name, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (name[i] != trial[i] && !(name[i] == '-' && trial[i] == ' '))
			return false;
	return !trial[size];
}

/* Returns the row of the first of @names, or the count of rows. */
static int find_trial(const char *names)
{
	int i = FIRST_TRIAL;

	while (i < trial_count &&
	       !is_named(get_trial(i).description.name, names, strcspn(names, ",")))
		i++;
	return i;
}

static unsigned int parse_names(const char *names)
{
	unsigned int set = 0;

	while (names) {
		size_t size = strcspn(names, ",");

		if (find_trial(names) == trial_count)
			fail(0, "no trial is named '%.*s'; --list shows them", (int)size, names);
		set |= BIT(find_trial(names));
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
	return (request->connect ? run_on_tcp : run_on_pipes)(request, setup);
}

struct result run_plain(const struct check_request *request)
{
	struct setup setup = get_trial(PLAIN_RUN).setup;

	if (parse_names(request->skip) & parse_names("half-close"))
		setup.exchange = send_and_close_server;
	leave_inherited_children(request->command);
	return run_once(request, &setup);
}

/* The run has a process of its own, which takes its threads, files and signal mask with it. */
static struct result run_apart(struct check_request request, const struct trial *trial,
			       uint64_t length)
{
	struct result result, *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
					     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t pid = shared == MAP_FAILED ? -1 : fork();
	int status;

	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		request.length = length;
		request.content = trial->make_content(length);
		*shared = run_once(&request, &trial->setup);
		shared->line_length = request.content.line_length;
		_exit(EXIT_SUCCESS);
	}
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		fail(errno, "cannot run a trial");
	if (status)
		end_like(status);
	result = *shared;
	munmap(shared, sizeof(*shared));
	if (result.interrupted)
		fail(0, "interrupted");
	if (!result.received && could_not_run(result.status)) {
		failure_status = shell_status(&result);
		fail(0, "the command could not be run");
	}
	return result;
}

static const uint64_t *lengths_for(const struct check_request *request, const struct trial *trial)
{
	return request->connect ? trial->on_tcp : trial->on_pipes;
}

static struct verdict run_and_judge(const struct check_request *request, struct trial trial,
				    uint64_t length)
{
	struct verdict verdict = judge(&trial.description, run_apart(*request, &trial, length));
	struct verdict control;

	if (verdict.outcome != FAILED || !trial.make_control)
		return verdict;
	trial.make_content = trial.make_control;
	trial.description.cause = trial.control_cause;
	control = judge(&trial.description, run_apart(*request, &trial, length));
	return control.outcome == FAILED ? control : verdict;
}

/* Returns the worst of the trial's runs. */
static struct verdict run_trial(const struct check_request *request, struct trial trial)
{
	struct verdict worst = {}, second;

	for (const uint64_t *length = lengths_for(request, &trial);
	     *length != UNKNOWN; length++) {
		struct verdict verdict = run_and_judge(request, trial, *length);

		if (verdict.outcome >= worst.outcome)
			worst = verdict;
		if (worst.outcome != PASSED)
			break;
	}
	if (worst.outcome != PASSED ||
	    !(request->connect ? trial.second_exchange && request->listen :
				 trial.second_input || trial.second_output))
		return worst;
	/* A relay may need its output to be a pipe, and say so. */
	if (!request->connect)
		trial.description.duty = MAY_GIVE_UP;
	trial.setup.input = trial.second_input ?: trial.setup.input;
	trial.setup.output = trial.second_output ?: trial.setup.output;
	trial.setup.exchange = trial.second_exchange;
	trial.second_input = 0;
	trial.second_output = 0;
	trial.second_exchange = NULL;
	second = run_trial(request, trial);
	/* What else it makes of EAGAIN is the question of other trials. */
	return trial.setup.pace.watches && second.outcome != NOTED ? worst : second;
}

static const char *find_obstacle(const struct check_request *request, const struct trial *trial,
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
	if (device < 0)
		return is_module_missing(errno) ? "it needs the module" :
						  "it needs " YESDEV_PATH ", which cannot be used";
	close(device);
	return NULL;
}

static void ignore(const struct thread *thread, void *data)
{
}

int run_trials(const struct check_request *request)
{
	unsigned int named = parse_names(*request->trials ? request->trials : NULL);
	unsigned int skipped = parse_names(request->skip), failed = 0;
	static struct description descriptions[MAX_TRIALS];
	static struct verdict verdicts[MAX_TRIALS];
	struct check_request informed = *request;
	char **command = request->command;
	bool any_ran = false;
	int count = 0;

	if (!named && command[0] && strcmp(command[-1], "--") &&
	    find_trial(command[0]) < trial_count)
		fail(0, "write --trials=%s, or put -- before a command of that name", command[0]);
	if (!visit_descendants(getpid(), ignore, NULL))
		fail(0, "the trials must watch the command, and /proc lists no children here");
	/* If it were ignored, the kernel would discard each trial's status. */
	signal(SIGCHLD, SIG_DFL);
	for (int i = FIRST_RUN; i < trial_count; i++) {
		struct trial trial = get_trial(i);
		struct verdict verdict = {};

		if (i != FIRST_RUN && (named ? !(named & BIT(i)) : !lengths_for(request, &trial)))
			continue;
		verdict.why = skipped & BIT(i) ? "--skip names it" :
						 find_obstacle(request, &trial, failed);
		if (!verdict.why)
			verdict = run_trial(&informed, trial);
		if (i == FIRST_RUN)
			informed.proxy_serves_again = verdict.result.serves_again;
		if (verdict.outcome == FAILED || (verdict.outcome == NOTED && named))
			failed |= BIT(i);
		if (i == FIRST_RUN && !failed)
			continue;
		any_ran |= verdict.outcome != SKIPPED;
		descriptions[count] = trial.description;
		verdicts[count++] = verdict;
		if (!request->json)
			print_verdict(&trial.description, &verdict);
		fflush(stdout);
	}
	if (!any_ran)
		fail(0, "none of these trials can run here");
	if (request->json)
		print_verdicts_as_json(descriptions, verdicts, count, !failed);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
