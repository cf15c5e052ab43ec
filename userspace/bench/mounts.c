// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include "mounts.h"
#include "yesdev.h"

/* After this, no other process sees what this one mounts. */
bool isolate_mounts(void)
{
	return !unshare(CLONE_NEWNS | (geteuid() ? CLONE_NEWUSER : 0)) &&
	       !mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL);
}

bool hide_device(void)
{
	return access(YESDEV_PATH, F_OK) ||
	       (isolate_mounts() && !mount("/dev/null", YESDEV_PATH, NULL, MS_BIND, NULL));
}
