// SPDX-License-Identifier: GPL-2.0-only
/*
 * A pipeline with large pipes marks itself with a read lock on one of its user's bytes of a file,
 * and the kernel releases that when the process ends. Any user can lock the same file, so a lock
 * counts only if it is such a mark, held by a process of the same user.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "quota.h"

/* This file is never on NFS, and needs no writable folder. Each container has its own. */
#define MARKED_FILE	"/proc/version"
#define LARGE_PIPELINES	8

static bool is_our_users(pid_t pid)
{
	struct stat process;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d", pid);
	return !stat(path, &process) && process.st_uid == geteuid();
}

static bool is_marked(int file, off_t byte)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = byte, .l_len = 1 };

	if (fcntl(file, F_GETLK, &lock) || lock.l_type == F_UNLCK)
		return false;
	return lock.l_len == 1 && is_our_users(lock.l_pid);
}

static bool set_lock(int file, off_t byte, short type)
{
	struct flock lock = { .l_type = type, .l_start = byte, .l_len = 1 };

	return !fcntl(file, F_SETLK, &lock);
}

/* Where pipelines cannot be counted, each may have large pipes, as with any other program. */
bool claim_large_pipes(void)
{
	off_t first = (off_t)geteuid() * LARGE_PIPELINES;
	int file = open(MARKED_FILE, O_RDONLY | O_CLOEXEC);

	if (file < 0)
		return true;
	for (off_t byte = first; byte < first + LARGE_PIPELINES; byte++) {
		/* Mark first, so that of two processes that race, at least one sees the other. */
		if (!set_lock(file, byte, F_RDLCK)) {
			close(file);
			return true;
		}
		/* The file stays open, because closing it would release the lock. */
		if (!is_marked(file, byte))
			return true;
		if (!set_lock(file, byte, F_UNLCK))
			break;
	}
	close(file);
	return false;
}
