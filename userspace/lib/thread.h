/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef THREAD_H
#define THREAD_H

#include <pthread.h>

#include "cli.h"

static inline pthread_t start_thread(void *(*run)(void *), void *context)
{
	pthread_t thread;
	int error = pthread_create(&thread, NULL, run, context);

	if (error)
		fail(error, "cannot start a thread");
	return thread;
}

#endif
