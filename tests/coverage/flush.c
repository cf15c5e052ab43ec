// SPDX-License-Identifier: GPL-2.0-only
/* Saves the counts where exit() is not called: yes ends by a signal, and a trial by _exit(). */
#include <signal.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

void __gcov_dump(void);

void __wrap__exit(int status)
{
	__gcov_dump();
	syscall(SYS_exit_group, status);
}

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
