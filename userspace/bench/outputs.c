// SPDX-License-Identifier: GPL-2.0-only
/* Outputs that this program only watches: pv, head and files. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define MAX_FILE	(512 * MIB)
#define FILE_WARM_UP	MIB

/* pv counts for itself: its reports give the seconds and the bytes so far. */
void pv_output(struct trial *trial)
{
	const char *argv[4] = { "pv", PV_FLAGS, trial->row->pv_option, NULL };
	double seconds, bytes, first_bytes = 0;
	int data[2], reports[2];
	struct meter meter = {};
	pid_t producer, pv;
	FILE *stream;

	if (trial->checking)
		return verifying_reader(trial);

	make_pipe(data);
	make_pipe(reports);
	setenv("LC_ALL", "C", 1);
	producer = start_producer(trial, data[1]);
	pv = spawn(trial->row->new_pv ? settings.new_pv : "pv", argv, data[0],
		   open("/dev/null", O_WRONLY), reports[1]);
	close(data[1]);
	close(reports[1]);

	alarm(START_SECONDS + settings.window);
	stream = fdopen(reports[0], "r");
	do {
		if (!stream || fscanf(stream, "%lf %lf", &seconds, &bytes) != 2)
			fail(0, "%s: pv gave no figures", trial->producer->name);
		/* All up to the first report with some bytes is the warm-up. */
		if (!first_bytes) {
			first_bytes = bytes;
			trial->start = seconds;
			meter = meter_of(producer);
			trial->cpu_seconds = -read_meter(&meter);
		}
	} while (seconds - trial->start < settings.window * 0.9 || bytes == first_bytes);
	trial->cpu_seconds += read_meter(&meter);
	trial->end = seconds;
	trial->amount = (bytes - first_bytes) / GIB;
	stop_child(pv);
	stop_child(producer);
}

/* Returns the CPU seconds that the producer took. */
static double run_head(const struct trial *trial, int null)
{
	pid_t producer, head;
	int ends[2], status;

	make_pipe(ends);
	producer = start_producer(trial, ends[1]);
	head = spawn("head", (const char *[]){ "head", "-n", "1", NULL }, ends[0], null, -1);
	close(ends[0]);
	close(ends[1]);
	if (waitpid(head, &status, 0) < 0 || status)
		fail(0, "%s: head failed", trial->producer->name);
	return reap(producer, NULL);
}

void head_output(struct trial *trial)
{
	int null = open("/dev/null", O_WRONLY);

	if (trial->checking)
		return verifying_reader(trial);

	alarm(START_SECONDS + settings.window);
	run_head(trial, null);
	trial->start = now();
	do {
		trial->cpu_seconds += run_head(trial, null);
		trial->amount++;
		trial->end = now();
	} while (trial->end - trial->start < settings.window);
}

/* A file in tmpfs that goes with its last descriptor, or -1. */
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

/* The sample ends with its window, or when SIGXFSZ stops the producer at the limit. */
void file_output(struct trial *trial)
{
	int file = create_file(trial->row->huge_pages);
	struct meter meter;
	off_t first_size;
	pid_t producer;

	if (file < 0 || setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }) ||
	    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ MAX_FILE, MAX_FILE }))
		fail(errno, "cannot make a file in tmpfs");
	watch_children();

	alarm(START_SECONDS + settings.window);
	producer = start_producer(trial, file);
	while (size_of(file) < FILE_WARM_UP)
		if (doze(0.002))
			fail(0, "%s: it ended before it could be timed", trial->producer->name);

	meter = meter_of(producer);
	trial->cpu_seconds = -read_meter(&meter);
	trial->start = now();
	first_size = size_of(file);
	while (!doze(trial->checking ? settings.window / 4 : settings.window))
		if (size_of(file) > first_size)
			break;
	trial->amount = (double)(size_of(file) - first_size) / GIB;
	trial->end = now();
	trial->cpu_seconds += read_meter(&meter);
	stop_child(producer);
	if (trial->checking)
		verify_file(trial, file, size_of(file));
}

static bool has_huge_pages(void)
{
	return create_file(true) >= 0;
}

/* Why the row cannot be measured on this machine, or NULL. */
const char *find_obstacle(const struct row *row)
{
	if (row->cpus > machine.cpus)
		return "it needs two CPUs";
	if (row->new_pv && !*machine.new_pv)
		return "it needs --pv, with a current pv";
	if (row->output == pv_output && !row->new_pv && !*machine.pv)
		return "pv is not installed";
	if (row->reader && !can_count_reads(row))
		return "its reader is missing, or does not use read()";
	if (row->relay && (!find_relay(row) || (!strcmp(row->relay[0], "pv") && !*machine.pv)))
		return "its relay is missing";
	if (row->output == tcp_reader && !succeeds_in_a_child(has_loopback))
		return "there is no loopback network";
	if (row->huge_pages && !succeeds_in_a_child(has_huge_pages))
		return "a tmpfs with huge pages cannot be mounted; try as root";
	return NULL;
}
