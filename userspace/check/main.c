// SPDX-License-Identifier: GPL-2.0-only
/* yescheck: prove that a relay passes a stream on, say whether it copied it, and time it. */
#include <stdlib.h>
#include <sys/wait.h>

#include "check.h"
#include "lib/cli.h"
#include "lib/command.h"

static int exit_status(const struct result *result)
{
	int status = WIFEXITED(result->status) ? WEXITSTATUS(result->status) : 0;

	if (status == CANNOT_RUN || status == NOT_FOUND)
		return status;
	return is_intact(result) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char *argv[])
{
	struct check_request request;
	struct result result = {};
	struct checker checker;

	failure_status = OWN_FAILURE;
	request = parse_check_options(argc, argv);
	check_output();
	if (request.command[0])
		check_relay(&checker, &request, &result);
	else
		check_input(&checker, &request, &result);
	diagnose(&checker, request.telling, &result);

	if (request.json)
		print_json(&result);
	else
		print_report(&result);
	close_output("standard output");
	return exit_status(&result);
}
