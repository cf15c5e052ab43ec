// SPDX-License-Identifier: GPL-2.0-only
/* The system's own programs as readers. The kernel counts the bytes that each has read. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench.h"

/* As a limit, a reader is given one small file this many times. */
#define SMALL_FILE	(512 * KIB)
#define FILE_NAMES	16384
#define MAX_WORDS	8
/* More than a program reads while it loads. */
#define STARTED		(64 * KIB)

static double bytes_read(int counters)
{
	char text[64] = {};

	return pread(counters, text, sizeof(text) - 1, 0) < 0 ? 0 : atof(text + strlen("rchar:"));
}

static int open_counters(pid_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/io", pid);
	return open(path, O_RDONLY | O_CLOEXEC);
}

static pid_t start_reader(const struct row *row, int input, int file_names)
{
	static const char *argv[MAX_WORDS + FILE_NAMES];
	/* grep stops at the first match if it writes to /dev/null. */
	int output = strcmp(row->reader[0], "grep") ? open("/dev/null", O_WRONLY | O_CLOEXEC) :
						      memfd_create("counts", MFD_CLOEXEC);
	int count = 0;
	pid_t pid;

	for (; row->reader[count]; count++)
		argv[count] = row->reader[count];
	while (file_names--)
		argv[count++] = "0";
	argv[count] = NULL;
	pid = spawn(argv[0], argv, input, output, output);
	close(output);
	return pid;
}

/* The reader knows it as "0", in the folder of our descriptors: a short name opens quickly. */
static pid_t start_on_small_file(const struct trial *trial)
{
	int file = memfd_create("lines", MFD_CLOEXEC);

	if (write(file, block_of_lines(trial->line, SMALL_FILE), SMALL_FILE) != SMALL_FILE ||
	    dup2(file, STDIN_FILENO) < 0 || chdir("/proc/self/fd"))
		fail(errno, "cannot make a file in tmpfs");
	return start_reader(trial->row, file, FILE_NAMES);
}

/* Returns false if the reader ends, or stalls, before it has read more than @bytes. */
static bool await_more_than(double bytes, int counters)
{
	double deadline = now() + START_SECONDS;

	while (bytes_read(counters) <= bytes)
		if (doze(0.001) || now() > deadline)
			return false;
	return true;
}

void program_output(struct trial *trial)
{
	enum kind limit = trial->producer->kind & LIMITS;
	pid_t producer = 0, reader;
	struct meter meter = {};
	int ends[2], counters;
	double before;

	if (trial->checking)
		return limit ? (void)0 : verifying_reader(trial);

	watch_children();
	setenv("LC_ALL", "C", true);
	if (limit == FILE_LIMIT) {
		reader = start_on_small_file(trial);
	} else if (limit) {
		reader = start_reader(trial->row, open("/dev/zero", O_RDONLY), 0);
	} else {
		make_pipe(ends);
		producer = start_producer(trial, ends[1]);
		reader = start_reader(trial->row, ends[0], 0);
	}
	counters = open_counters(reader);
	if (!await_more_than(STARTED, counters) || doze(settings.window / 2))
		fail(0, "%s: the reader ended, or never read", trial->producer->name);
	if (producer)
		meter = meter_of(producer);

	trial->cpu_seconds = -read_meter(&meter);
	trial->start = now();
	before = bytes_read(counters);
	/* Only the reader of a file may end, and then the sample does. */
	if ((doze(settings.window) || !await_more_than(before, counters)) && producer)
		fail(0, "%s: its output ended", trial->producer->name);
	trial->amount = (bytes_read(counters) - before) / GIB;
	trial->end = now();
	trial->cpu_seconds += read_meter(&meter);
	stop_child(reader);
	if (producer)
		stop_child(producer);
}

/* A reader that splices, as cat 9.11 does, is not counted. */
bool can_count_reads(const struct row *row)
{
	int ends[2], counters, status;
	pid_t pid = fork_child();

	if (pid) {
		reap(pid, &status);
		return !status;
	}
	make_pipe(ends);
	pid = start_reader(row, ends[0], 0);
	close(ends[0]);
	counters = open_counters(pid);
	/* If the reader has gone, SIGPIPE is the answer. */
	_exit(write(ends[1], block_of_lines(DEFAULT_LINE, 4 * MIB), 4 * MIB) < 0 ||
	      bytes_read(counters) < MIB);
}
