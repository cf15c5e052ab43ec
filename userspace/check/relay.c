// SPDX-License-Identifier: GPL-2.0-only
/* Running a command between the two pumps, and deciding when it is over. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "lib/cli.h"
#include "lib/command.h"
#include "lib/io.h"
#include "pumps.h"

#define STALL_SECONDS	15
/* Once the command has ended, what still holds its output may be a daemon. */
#define LINGER_SECONDS	1
/* Between two looks at the pumps, while the command runs and after it. */
#define LONG_PAUSE	0.05
#define SHORT_PAUSE	0.002

static void start_relay(struct command *command, struct pumps *pumps)
{
	char **words = pumps->request->command;
	int input[2], output[2];

	if (pipe2(input, O_CLOEXEC) || pipe2(output, O_CLOEXEC))
		fail(errno, "cannot make a pipe");
	grow_pipe(output[0], PIPE_SLOTS);
	fork_command(command, words);
	if (!command->pid)
		execute(words, input[0], output[1], -1);
	close(input[0]);
	close(output[1]);
	pumps->input.fd = input[1];
	pumps->output.fd = output[0];
	start_pumps(pumps);
}

/* Returns why the command must be ended, or NULL once it has ended by itself. */
static const char *watch_relay(struct command *command, const struct pumps *pumps)
{
	uint64_t seen = 0;
	double idle = 0;	/* summed, so that time for which we are stopped does not count */

	while (!command->ended || !(pumps->output.done || command->interrupted)) {
		double pause = command->ended ? SHORT_PAUSE : LONG_PAUSE;
		bool signalled = await(command, NULL, pause);
		uint64_t moved = pumps->input.moved + pumps->output.moved;

		idle = signalled || moved != seen ? 0 : idle + pause;
		seen = moved;
		if (pumps->overrun || (command->ended && idle > LINGER_SECONDS))
			break;
		if (!pumps->input.done && idle > STALL_SECONDS)
			return "it stopped reading";
	}
	return pumps->overrun ? "its output did not end" : NULL;
}

void check_relay(struct checker *checker, const struct check_request *request,
		 struct result *result)
{
	static struct pumps pumps;
	struct command command;

	open_checker(checker, request->pattern);
	pumps.checker = checker;
	pumps.request = request;
	start_relay(&command, &pumps);
	result->killed = watch_relay(&command, &pumps);
	if (command.ended)
		result->status = command.status;
	else
		kill(command.pid, SIGKILL);
	stop_pumps(&pumps);

	result->seconds = pumps.last_output - pumps.start;
	result->has_totals = !result->killed;
	result->expected = pumps.length;
	result->received = checker->received;
	result->referenced = count_referenced(checker);
}
