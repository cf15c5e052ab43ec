// SPDX-License-Identifier: GPL-2.0-only
/* yescheck: find where a relay loses bytes, say whether it copies them, and time it. */
#include <stdlib.h>
#include <unistd.h>

#include "check.h"
#include "lib/cli.h"
#include "lib/command.h"

static int emit(const struct check_request *request)
{
	static struct stream stream;
	int error;

	stream.line = request->pattern;
	stream.output = STDOUT_FILENO;
	stream.length = request->length;
	stream.uneven = true;
	error = stream_write(&stream);
	if (error)
		fail(error, "standard output");
	return EXIT_SUCCESS;
}

static int run_once(const struct check_request *request)
{
	struct result result = request->connect ? check_proxy(request, NULL) :
			       request->command[0] ? check_relay(request, NULL) :
						     check_input(request);

	if (request->json)
		print_json(&result);
	else
		print_report(&result);
	if (could_not_run(result.status))
		return shell_status(&result);
	return is_intact(&result) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char *argv[])
{
	struct check_request request;
	int status;

	failure_status = OWN_FAILURE;
	request = parse_check_options(argc, argv);
	check_output();
	status = request.emit ? emit(&request) :
		 request.trials ? run_trials(&request) : run_once(&request);
	close_output("standard output");
	return status;
}
