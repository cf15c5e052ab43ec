// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mounts.h"
#include "outputs.h"
#include "process.h"
#include "readers.h"
#include "starts.h"
#include "window.h"

#define MAX_FILE	(512 * MIB)
#define FILE_WARM_UP	MIB

struct file {
	struct run *run;
	int fd;
};

/* The producer is a new one each time, so its CPU time is added up here. */
static struct progress repeat_head(void *context, double seconds)
{
	int null = open("/dev/null", O_WRONLY | O_CLOEXEC), status;
	struct progress progress = {};
	struct run *run = context;
	double start = now();

	alarm(START_SECONDS + seconds);
	do {
		int input = start_on_pipe(run);
		pid_t head = spawn("head", (const char *[]){ "head", "-n", "1", NULL }, input, null,
				   -1);

		close(input);
		if (waitpid(head, &status, 0) < 0 || status)
			fail(0, "%s: head failed", run->producer->name);
		run->cpu_seconds += reap(run->pid, NULL);
		run->pid = 0;
		progress = (struct progress){ progress.amount + 1, now() - start };
	} while (progress.seconds < seconds);
	return progress;
}

void probe_head(struct run *run)
{
	if (run->checking)
		return probe_verifying(run);
	time_window(run, repeat_head, run);
}

/* Returns a file in tmpfs that goes with its last descriptor, or -1. */
static int create_file(bool huge_pages)
{
	int folder;

	if (!huge_pages)
		return memfd_create("yesbench", MFD_CLOEXEC);

	/* Any folder will do, for the moment until the mount is detached again. */
	if (!isolate_mounts() || mount("yesbench", "/sys", "tmpfs", 0, "huge=always"))
		return -1;
	folder = open("/sys", O_PATH | O_CLOEXEC);
	umount2("/sys", MNT_DETACH);
	return openat(folder, "output", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

static off_t size_of(int file)
{
	struct stat status;

	return fstat(file, &status) ? 0 : status.st_size;
}

/* The warm-up is short, since SIGXFSZ ends the producer, and so the sample, at MAX_FILE. */
static struct progress watch_file(void *context, double seconds)
{
	const struct file *file = context;
	off_t before = size_of(file->fd), enough = before + (seconds ? 1 : FILE_WARM_UP);
	double start = now();
	bool ended = file->run->timing && doze(seconds);

	alarm(START_SECONDS);
	while (size_of(file->fd) < enough && !ended)
		ended = doze(0.002);
	if (size_of(file->fd) < enough)
		fail(0, "%s: it ended before it could be timed", file->run->producer->name);
	return (struct progress){ (double)(size_of(file->fd) - before) / GIB, now() - start };
}

void probe_file(struct run *run)
{
	struct file file = { run, create_file(run->row->huge_pages) };

	if (file.fd < 0 || setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }) ||
	    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ MAX_FILE, MAX_FILE }))
		fail(errno, "cannot make a file in tmpfs");
	watch_children();
	run->producer->start(run, (int[]){ -1, file.fd });
	time_window(run, watch_file, &file);
	stop_child(run->pid);
	if (run->checking)
		verify_file(run, file.fd, size_of(file.fd));
}

bool has_huge_pages(void)
{
	return create_file(true) >= 0;
}
