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

#define SEATS		8
#define SEATED_SLOTS	256

/*
 * A seat is a lock on one byte of a file, which goes when we do. This file is never on
 * NFS, and nothing else locks it. Each container has its own.
 */
size_t claim_slots(void)
{
	int seats = open("/proc/version", O_RDONLY | O_CLOEXEC);

	for (int seat = 0; seat < SEATS; seat++) {
		struct flock mine = { .l_type = F_RDLCK, .l_len = 1,
				      .l_start = (off_t)geteuid() * SEATS + seat };
		struct flock rival = mine;

		rival.l_type = F_WRLCK;
		/* Where there are no locks, there is room for all. */
		if (fcntl(seats, F_SETLK, &mine) || fcntl(seats, F_GETLK, &rival) ||
		    rival.l_type == F_UNLCK)
			return SEATED_SLOTS;
		mine.l_type = F_UNLCK;
		fcntl(seats, F_SETLK, &mine);
	}
	close(seats);
	return FEW_SLOTS;
}
