/* SPDX-License-Identifier: GPL-2.0-only */
/* Times, in seconds. */
#ifndef CLOCK_H
#define CLOCK_H

#include <time.h>

static inline double read_clock(clockid_t clock)
{
	struct timespec time = {};

	clock_gettime(clock, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

static inline double now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

static inline struct timespec timespec_of(double seconds)
{
	return (struct timespec){ seconds, (seconds - (time_t)seconds) * 1e9 };
}

#endif
