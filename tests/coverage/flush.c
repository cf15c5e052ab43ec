// SPDX-License-Identifier: GPL-2.0-only
/* Linked into programs that are built for coverage: yes ends by a signal, not by exit(). */
#include <signal.h>
#include <stddef.h>

void __gcov_dump(void);

static void flush_and_die(int number)
{
	__gcov_dump();
	raise(number);
}

static void __attribute__((constructor)) catch_fatal_signals(void)
{
	struct sigaction flush = { .sa_handler = flush_and_die, .sa_flags = SA_RESETHAND }, old;
	const int fatal[] = { SIGPIPE, SIGTERM };

	for (int i = 0; i < 2; i++)
		if (!sigaction(fatal[i], NULL, &old) && old.sa_handler == SIG_DFL)
			sigaction(fatal[i], &flush, NULL);
}
