// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each pipe slot comes out of the user's quota, and once that is spent, all their
 * new pipes are tiny. Large pipes are up to 5x as fast on two CPUs, but only a few
 * pipelines can be that fast at once. So a few get them, and the rest stay so small
 * that the quota lasts for more of ours than of GNU's.
 */
#include <fcntl.h>
#include <unistd.h>

#include "engine.h"

#define LARGE_PIPELINES	8
#define LARGE_SLOTS	256

/*
 * A pipeline with large pipes holds a lock on one byte of a file, which is released when it ends.
 * This file is never on NFS, and nothing else locks it. Each container has its own.
 */
size_t claim_slots(void)
{
	int locks = open("/proc/version", O_RDONLY | O_CLOEXEC);

	for (int i = 0; i < LARGE_PIPELINES; i++) {
		struct flock mine = { .l_type = F_RDLCK, .l_len = 1,
				      .l_start = (off_t)geteuid() * LARGE_PIPELINES + i };
		struct flock rival = mine;

		rival.l_type = F_WRLCK;
		/* Where there are no locks, there is room for all. */
		if (fcntl(locks, F_SETLK, &mine) || fcntl(locks, F_GETLK, &rival) ||
		    rival.l_type == F_UNLCK)
			return LARGE_SLOTS;
		mine.l_type = F_UNLCK;
		fcntl(locks, F_SETLK, &mine);
	}
	close(locks);
	return FEW_SLOTS;
}
