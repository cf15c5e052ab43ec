// SPDX-License-Identifier: GPL-2.0-only
/* The rows whose output yesbench does not read while it is timed: "yes | head", and files. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/produce/launch.h"
#include "bench/system/mounts.h"
#include "bench/system/process.h"
#include "outputs.h"
#include "readers.h"
#include "window.h"

#define MAX_FILE	(512 * MIB)
#define FILE_WARM_UP	MIB

struct file {
	struct run *run;
	int fd;
};

/* Returns a file in tmpfs that is deleted when it is closed, or -1. */
static int create_file(bool huge_pages)
{
	int folder;

	if (!huge_pages)
		return memfd_create("yesbench", MFD_CLOEXEC);

	/* Any mount point will do, since the mount is private and is detached again at once. */
	if (!isolate_mounts() || mount("yesbench", "/sys", "tmpfs", 0, "huge=always"))
		return -1;
	folder = open("/sys", O_PATH | O_CLOEXEC);
	if (folder < 0 || umount2("/sys", MNT_DETACH))
		return -1;
	return openat(folder, "output", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

static off_t size_of(int file)
{
	struct stat status;

	if (fstat(file, &status))
		fail(errno, "cannot read the size of a file");
	return status.st_size;
}

/* Runs "yes | head" once. The producer is a new one each time, so its CPU time is added up here. */
static void run_head(struct run *run, int output)
{
	char option[32] = "-n1";
	int input, status;
	pid_t head;

	if (run->row->head_bytes)
		snprintf(option, sizeof(option), "-c%zu", run->row->head_bytes);
	input = start_on_pipe(run);
	head = spawn("head", (const char *[]){ "head", option, NULL }, input, output, -1);
	close(input);
	if (waitpid(head, &status, 0) < 0 || status)
		fail(0, "%s: head failed", run->producer->name);
	run->cpu_seconds += reap(run->pid, NULL);
	run->pid = 0;
}

static struct progress repeat_head(void *context, double seconds)
{
	int null = open_null();
	struct progress progress = {};
	double start = now();

	alarm(START_SECONDS + seconds);
	do {
		run_head(context, null);
		progress.amount++;
		progress.seconds = now() - start;
	} while (progress.seconds < seconds);
	close(null);
	return progress;
}

/* head succeeds even if its input ends early, so the bytes are counted as well as compared. */
static void verify_head(struct run *run)
{
	size_t wanted = run->row->head_bytes;
	int file = create_file(false);

	if (file < 0)
		fail(errno, "cannot make a file in tmpfs");
	alarm(START_SECONDS);
	run_head(run, file);
	if (size_of(file) != (off_t)wanted)
		fail(0, "%s: its output ended before byte %zu", run->producer->name, wanted);
	verify_file(run, file, wanted);
}

void sample_head(struct run *run)
{
	if (!run->checking)
		time_window(run, repeat_head, run);
	else if (run->row->head_bytes)
		verify_head(run);
	else
		sample_verifying(run);
}

/* The warm-up is short, since SIGXFSZ ends the producer, and so the sample, at MAX_FILE. */
static struct progress watch_file(void *context, double seconds)
{
	const struct file *file = context;
	off_t before = size_of(file->fd);
	off_t enough = before + (seconds ? 1 : FILE_WARM_UP);
	double start = now();
	bool ended = false;

	if (file->run->timing)
		ended = await_child_exit(seconds);
	alarm(START_SECONDS);
	while (size_of(file->fd) < enough && !ended)
		ended = await_child_exit(0.002);
	if (size_of(file->fd) < enough)
		fail(0, "%s: it ended before it could be timed", file->run->producer->name);
	return (struct progress){ (double)(size_of(file->fd) - before) / GIB, now() - start };
}

void sample_file(struct run *run)
{
	struct file file = { run, create_file(run->row->huge_pages) };

	if (file.fd < 0 || setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }) ||
	    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ MAX_FILE, MAX_FILE }))
		fail(errno, "cannot make a file in tmpfs");
	if (run->row->append && fcntl(file.fd, F_SETFL, O_APPEND))
		fail(errno, "cannot put a file in append mode");
	block_sigchld();
	run->producer->start(run, (int[]){ -1, file.fd });
	time_window(run, watch_file, &file);
	stop_child(run->pid);
	if (run->checking)
		verify_file(run, file.fd, size_of(file.fd));
}

bool has_huge_pages(const struct row *row)
{
	return create_file(true) >= 0;
}
