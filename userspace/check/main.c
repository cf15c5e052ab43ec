// SPDX-License-Identifier: GPL-2.0-only
/*
 * yescheck: find where a relay loses bytes, say whether it copies them, and time it.
 *
 * Calls go one way: from here to the runner and its table of trials, to a link and a pace, to
 * the transfer, and to the checker. Then come the diagnosis, the verdict and the report.
 */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/cli.h"
#include "pace.h"
#include "report.h"
#include "request.h"

static void emit(const struct check_request *request)
{
	struct transfer *transfer = open_transfer(request->content, request->length,
						  (struct pace){}, false);
	int error;

	transfer->input.fd = STDOUT_FILENO;
	error = feed_at_full_speed(transfer);
	if (error)
		fail(error, "standard output");
	/* A buffered write reports a disk's error only here. Pipes and terminals give EINVAL. */
	if (fsync(STDOUT_FILENO) && errno != EINVAL)
		fail(errno, "standard output");
}

static int check(const struct check_request *request)
{
	struct result result = request->connect || request->command[0] ? run_plain(request) :
									 check_input(request);

	if (request->json)
		print_result_as_json(&result);
	else
		print_result(&result);
	if (could_not_run(result.status))
		return shell_status(&result);
	return is_intact(&result) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char *argv[])
{
	struct check_request request;
	int status = EXIT_SUCCESS;

	failure_status = OWN_FAILURE;
	request = parse_check_options(argc, argv);
	check_output();
	if (request.list)
		list_trials();
	else if (request.tap)
		run_tap(request.tap);
	else if (request.emit)
		emit(&request);
	else
		status = request.trials ? run_trials(&request) : check(&request);
	close_output("standard output");
	return status;
}
