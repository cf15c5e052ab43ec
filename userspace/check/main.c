// SPDX-License-Identifier: GPL-2.0-only
/*
 * yescheck: find where a relay loses bytes, say whether it copies them, and time it.
 *
 * A relay is any program that should pass its input on unchanged. A run goes through these folders:
 *
 *   trials/    choose a row of the table of trials, run it, and judge its result
 *   link/      start the relay, and connect to it by pipes or by TCP
 *   transfer/  feed it the stream and drain its output, and detect a hang
 *   verify/    compare the output with the expected bytes, and name any fault
 *   report/    print the result, as text or as JSON
 *
 * content/ generates the expected bytes. modes/ has the modes that start no relay: checking
 * standard input, --emit and --tap.
 */
#include <stdlib.h>

#include "lib/cli.h"
#include "lib/command.h"
#include "report/report.h"
#include "request.h"

/* Checks one stream, from a relay or from standard input, and returns the exit status. */
static int check(const struct check_request *request)
{
	struct result result;

	if (request->connect || request->command[0])
		result = run_plain(request);
	else
		result = check_input(request);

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
		emit_stream(&request);
	else if (request.trials)
		status = run_trials(&request);
	else
		status = check(&request);
	close_output("standard output");
	return status;
}
