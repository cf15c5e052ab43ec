// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests inspect_command() where the terminal alone would mislead it. For example, a reader still
 * holds the terminal's lock for a moment after it has taken its line.
 */
#include <limits.h>
#include <sched.h>
#include <signal.h>

#include "feed/waiting.h"
#include "harness.h"
#include "support.h"

/* Any fork on the machine hides a stale result, so one round would prove little. */
#define ROUNDS	20

TEST(reader_that_woke_is_running)
{
	struct survey survey = { .leader = getpid(), .echoes = true, .has_reader = true };

	for (int round = 0; round < ROUNDS; round++) {
		int ends[2];
		pid_t child;
		char key;

		make_pipe(ends, 0);
		child = fork_child();
		if (!child) {
			must(read(ends[0], &key, 1));
			for (;;)
				sched_yield();
		}
		while (inspect_command(&survey).running)
			usleep(1000);
		EXPECT_EQ(READING, inspect_command(&survey).wait);
		must(write(ends[1], "y", 1));
		while (queued(ends[0]))
			sched_yield();
		EXPECT_TRUE(inspect_command(&survey).running);
		must(kill(child, SIGKILL));
		status_of(child);
		close(ends[0]);
		close(ends[1]);
	}
}

TEST(hidden_reader_is_not_answered_at_once)
{
	/* No process has this number, so /proc shows nothing of it. */
	struct survey survey = { .leader = INT_MAX, .raw = true, .has_reader = true };

	EXPECT_EQ(READING_UNCERTAIN, inspect_command(&survey).wait);
}

TEST_HARNESS_MAIN
