// SPDX-License-Identifier: GPL-2.0-only
/* Choosing the trials, running each, and saying what came of it. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/cli.h"
#include "lib/processes.h"
#include "trials.h"

enum outcome { SKIPPED, PASSED, GAVE_UP, FAILED };

struct verdict {
	enum outcome outcome;
	const char *why;	/* it was skipped, or failed with no fault in the stream */
	struct result result;
};

/* A hyphen will do for a space. */
static bool is_named(const struct trial *trial, const char *name, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (name[i] != trial->name[i] && !(name[i] == '-' && trial->name[i] == ' '))
			return false;
	return !trial->name[size];
}

static const uint64_t *lengths_for(const struct check_request *request, const struct trial *trial)
{
	return request->connect ? trial->on_sockets : trial->lengths;
}

/* A bit for each. */
static unsigned int choose_trials(const struct check_request *request)
{
	const char *names = request->trials;
	unsigned int chosen = 0;

	for (int i = 0; !*names && trials[i].name; i++)
		chosen |= !!lengths_for(request, &trials[i]) << i;
	if (chosen)
		return chosen;
	do {
		size_t size = strcspn(names, ",");
		const struct trial *trial = trials;

		while (trial->name && !is_named(trial, names, size))
			trial++;
		if (!trial->name)
			fail(0, "no trial is named '%.*s'; yescheck(1) lists them", (int)size,
			     names);
		chosen |= 1U << (trial - trials);
		names += size;
	} while (*names++);
	return chosen;
}

/* In a process of its own, which takes its threads, descriptors and signal mask with it. */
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
		request.pattern = (trial->make_pattern ?: make_telling_pattern)(length);
		*shared = (request.connect ? check_proxy : check_relay)(&request, trial);
		_exit(EXIT_SUCCESS);
	}
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		fail(errno, "cannot run a trial");
	if (status)
		end_like(status);
	result = *shared;
	munmap(shared, sizeof(*shared));
	if (!result.received && could_not_run(result.status)) {
		failure_status = shell_status(&result);
		fail(0, "the command could not be run");
	}
	return result;
}

static bool has_crashed(int status)
{
	int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

	return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE;
}

static struct verdict judge(const struct trial *trial, struct result result, bool sockets)
{
	bool no_wrong_byte = result.fault == NO_FAULT || result.fault == ENDED_EARLY;

	if (result.killed || !no_wrong_byte || has_crashed(result.status))
		return (struct verdict){ FAILED, NULL, result };
	if (result.unread && result.status)
		return (struct verdict){ SKIPPED, "it failed before it read its input", result };
	if (trial->duty == MUST_END && !result.received)
		return (struct verdict){ SKIPPED, "it holds its input back", result };
	if (trial->duty == MUST_FAIL && !result.status)
		return (struct verdict){ FAILED, "it hid the error, and exited with 0", result };
	if (trial->duty == MUST_END || trial->duty == MUST_FAIL || is_intact(&result))
		return (struct verdict){ PASSED, NULL, result };
	if (trial->duty == MAY_GIVE_UP && result.status && !sockets)
		return (struct verdict){ GAVE_UP, NULL, result };
	return (struct verdict){ FAILED, NULL, result };
}

static const char *find_obstacle(const struct check_request *request, const struct trial *trial)
{
	int device;

	if (!lengths_for(request, trial))
		return request->connect ? "it is not for proxies" : "it is for proxies";
	if (trial->stops && !request->command[0])
		return "it needs the command";
	if (trial->input != FAILING_DEVICE)
		return NULL;
	device = open_failing_device(make_telling_pattern(0), 0);
	close(device);
	return device < 0 ? "it needs the module" : NULL;
}

/* The worst of its runs. */
static struct verdict run_trial(const struct check_request *request, const struct trial *trial)
{
	struct verdict worst = { .why = find_obstacle(request, trial) };
	const uint64_t *length = lengths_for(request, trial);

	for (; !worst.why && worst.outcome != FAILED && *length != UNKNOWN_LENGTH; length++) {
		struct verdict verdict = judge(trial, run_apart(*request, trial, *length),
					       request->connect);

		if (verdict.outcome >= worst.outcome)
			worst = verdict;
	}
	if (worst.outcome == PASSED && trial->on_tcp_too && !request->connect) {
		struct trial again = *trial;

		again.output = TCP_SOCKET;
		again.on_tcp_too = false;
		return run_trial(request, &again);
	}
	return worst;
}

static void print_verdict(const struct trial *trial, const struct verdict *verdict)
{
	printf("%-20s ", trial->name);
	if (verdict->outcome == SKIPPED)
		printf("skipped: %s\n", verdict->why);
	if (verdict->outcome == PASSED)
		printf("passed\n");
	if (verdict->outcome == GAVE_UP)
		printf("gave up, with status %d\n", shell_status(&verdict->result));
	if (verdict->outcome != FAILED)
		return;
	printf("FAILED: %s", verdict->why ?: "");
	if (!verdict->why)
		print_trouble(&verdict->result, "; ");
	printf("\n    %s The usual cause: %s\n", trial->did, trial->cause);
}

static void put_verdict(const struct trial *trial, const struct verdict *verdict, bool first)
{
	static const char *const outcomes[] = { "skipped", "passed", "gave up", "failed" };

	printf("%s{\"name\": \"%s\"", first ? "" : ", ", trial->name);
	put_text("outcome", outcomes[verdict->outcome]);
	put_text("why", verdict->why);
	if (verdict->outcome >= GAVE_UP)
		put_trouble(&verdict->result);
	if (verdict->outcome == FAILED) {
		put_text("did", trial->did);
		put_text("usual_cause", trial->cause);
	}
	putchar('}');
}

static void ignore(const struct thread *thread, void *data)
{
}

int run_trials(const struct check_request *request)
{
	unsigned int chosen = choose_trials(request);
	struct verdict verdicts[sizeof(chosen) * 8];
	enum outcome worst = SKIPPED;

	if (!visit_descendants(getpid(), ignore, NULL))
		fail(0, "the trials must watch the command, and /proc lists no children here");
	/* If it were ignored, the kernel would discard each trial's status. */
	signal(SIGCHLD, SIG_DFL);
	for (int i = 0; trials[i].name; i++) {
		if (!(chosen & 1U << i))
			continue;
		verdicts[i] = run_trial(request, &trials[i]);
		worst = verdicts[i].outcome > worst ? verdicts[i].outcome : worst;
		if (!request->json)
			print_verdict(&trials[i], &verdicts[i]);
		fflush(stdout);
	}
	if (worst == SKIPPED)
		fail(0, "none of these trials can run here");

	if (request->json) {
		printf("{\"version\": %d, \"passed\": %s, \"trials\": [", FORMAT_VERSION,
		       worst == FAILED ? "false" : "true");
		for (int i = 0; trials[i].name; i++)
			if (chosen & 1U << i)
				put_verdict(&trials[i], &verdicts[i], !(chosen & ((1U << i) - 1)));
		printf("]}\n");
	}
	return worst == FAILED ? EXIT_FAILURE : EXIT_SUCCESS;
}
