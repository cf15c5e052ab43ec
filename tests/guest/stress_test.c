// SPDX-License-Identifier: GPL-2.0-only
/* Many processes at once make every kind of call, while they are signalled and killed. */
#include <time.h>

#include "device/model.h"
#include "module.h"

struct shared {
	int fd;			/* one open file, which all workers read */
	unsigned long *calls;
};

static void ignore_signal(int signal)
{
}

static void run_worker(struct shared shared, int number)
{
	char lines[13 * 100];
	struct model model;

	become_nobody();
	seed_random(number);
	start_model(&model);
	model.signalled = true;
	for (;;) {
		random_call(&model);
		/*
		 * Every worker reads whole lines, so each read starts at the start of the pattern.
		 */
		must(read(shared.fd, lines, sizeof(lines)) == sizeof(lines) ? 0 : -1);
		must(matches(ODD, 0, lines, sizeof(lines)) ? 0 : -1);
		__atomic_add_fetch(shared.calls, 1, __ATOMIC_RELAXED);
	}
}

static pid_t start_worker(struct shared shared)
{
	static int started;
	pid_t pid = fork_child();

	started++;
	if (!pid)
		run_worker(shared, started);
	return pid;
}

TEST_F_TIMEOUT(module, survives_concurrent_calls_and_signals, 900)
{
	struct shared shared = { open_pattern(ODD) };
	int count = rounds(8, 64), kills = 0;
	time_t end = time(NULL) + rounds(3, 600);
	pid_t workers[64];

	shared.calls = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	signal(SIGUSR1, ignore_signal);
	seed_random(0);
	for (int i = 0; i < count; i++)
		workers[i] = start_worker(shared);

	while (time(NULL) < end || *shared.calls < 100) {
		pid_t *victim = &workers[random_below(count)];

		usleep(1000);
		kill(*victim, SIGUSR1);
		if (random_below(50))
			continue;
		kill(*victim, SIGKILL);
		/* A worker that found a wrong result has already died of SIGABRT. */
		ASSERT_EQ(128 + SIGKILL, status_of(*victim));
		*victim = start_worker(shared);
		kills++;
	}
	for (int i = 0; i < count; i++)
		kill(workers[i], SIGKILL);
	for (int i = 0; i < count; i++)
		EXPECT_EQ(128 + SIGKILL, status_of(workers[i]));
	TH_LOG("%d processes, %lu calls, %d kills", count, *shared.calls, kills);
	EXPECT_TRUE(shared_cache_is_intact());
}

TEST_HARNESS_MAIN
