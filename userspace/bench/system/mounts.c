// SPDX-License-Identifier: GPL-2.0-only
/* Making mounts that no other process sees. */
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include "mounts.h"
#include "yesdev.h"

/* Moves this process to a private mount namespace. On failure, returns false with errno set. */
bool isolate_mounts(void)
{
	int namespaces = CLONE_NEWNS;

	if (geteuid())
		namespaces |= CLONE_NEWUSER;
	if (unshare(namespaces))
		return false;
	return !mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL);
}

/* Mounts /dev/null over the device, so that our yes runs as it does without the module. */
bool hide_device(void)
{
	if (access(YESDEV_PATH, F_OK))
		return true;
	if (!isolate_mounts())
		return false;
	return !mount("/dev/null", YESDEV_PATH, NULL, MS_BIND, NULL);
}
