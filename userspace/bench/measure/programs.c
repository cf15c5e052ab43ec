// SPDX-License-Identifier: GPL-2.0-only
/* The rows whose reader is a real program. The kernel or that program counts the bytes. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/plan/producers.h"
#include "bench/produce/launch.h"
#include "bench/system/memory.h"
#include "bench/system/process.h"
#include "lib/proc_number.h"
#include "lib/processes.h"
#include "programs.h"
#include "readers.h"
#include "window.h"

#define MAX_WORDS	8
/* A program reads less than this while it loads, so a higher count shows that it has started. */
#define STARTUP_BYTES		(64 * KIB)

/* A running reader. Its progress comes from either @counter or @reports. */
struct program {
	struct run *run;
	pid_t pid;
	int input;
	int counter;		/* a file in /proc that has @key, and then the bytes so far */
	const char *key;
	FILE *reports;		/* the program's own reports of its progress */
	struct progress reported;
};

static double count_bytes(const struct program *program)
{
	long long bytes;

	if (!pread_proc_number(program->counter, program->key, &bytes))
		fail(errno, "cannot count the bytes that a reader has read");
	return bytes;
}

/* grep stops at the first match if it writes to /dev/null, so it gets a file. */
static int open_output_for(const char *program)
{
	int file;

	if (strcmp(program, "grep"))
		return open_null();
	file = memfd_create("counts", MFD_CLOEXEC);
	if (file < 0)
		fail(errno, "cannot make a file in tmpfs");
	return file;
}

/* The reader gets @file_names extra arguments, which name the file of open_small_file(). */
static struct program start_program(const struct row *row, int input, int file_names)
{
	static const char *argv[MAX_WORDS + FILE_NAMES];
	struct program program = { .input = input, .key = "rchar:" };
	int output = open_output_for(row->words[0]);
	int count = 0;

	for (; row->words[count]; count++)
		argv[count] = row->words[count];
	for (int i = 0; i < file_names; i++)
		argv[count++] = "0";
	argv[count] = NULL;
	set_variable("LC_ALL", "C");
	program.pid = spawn(find_program(row), argv, input, output, output);
	/* This fails if the kernel has no I/O accounting. can_count_reads() then skips the row. */
	program.counter = open_proc(program.pid, "io");
	close(output);
	return program;
}

static struct progress watch_counter(void *context, double seconds)
{
	struct program *program = context;
	/* The reader of a small file may run out of arguments, which just ends the sample. */
	bool may_end = program->run->file_names && program->run->timing;
	double start = now(), before = count_bytes(program);
	double threshold = seconds ? before : STARTUP_BYTES;
	bool ended = await_child_exit(seconds);
	double after = count_bytes(program);

	while (after <= threshold && !ended) {
		ended = await_child_exit(0.001) || now() > start + seconds + START_SECONDS;
		after = count_bytes(program);
	}
	if (ended && !may_end)
		fail(0, "%s: it or its reader exited early", program->run->producer->name);
	return (struct progress){ (after - before) / GIB, now() - start };
}

static void time_program(struct run *run, struct program program,
			 struct progress (*advance)(void *context, double seconds))
{
	program.run = run;
	time_window(run, advance, &program);
	stop_child(program.pid);
	stop_child(run->pid);
}

void sample_program(struct run *run)
{
	int input;

	if (run->checking) {
		/* A limit is no producer of the stream, so it has no bytes to verify. */
		if (run->producer->role != LIMIT)
			sample_verifying(run);
		return;
	}
	block_sigchld();
	input = start_on_pipe(run);
	time_program(run, start_program(run->row, input, run->file_names), watch_counter);
}

/* The kernel does not count the bytes of a reader that splices, as cat 9.11 does. */
bool can_count_reads(const struct row *row)
{
	struct program program;
	long long bytes;
	int ends[2];

	make_pipe(ends);
	program = start_program(row, ends[0], 0);
	close(ends[0]);
	/* If the reader has exited, SIGPIPE ends this child, which counts as a failure too. */
	if (write(ends[1], block_of_lines(DEFAULT_LINE, 4 * MIB), 4 * MIB) < 0)
		return false;
	if (program.counter < 0 || !pread_proc_number(program.counter, program.key, &bytes))
		return false;
	return bytes >= MIB;
}

/* Each of pv's reports gives the seconds and the bytes so far. */
static struct progress read_reports(void *context, double seconds)
{
	struct program *pv = context;
	struct progress before = pv->reported, *last = &pv->reported;

	alarm(START_SECONDS + seconds);
	while (last->seconds - before.seconds < seconds * 0.9 || last->amount == before.amount)
		if (fscanf(pv->reports, "%lf %lf", &last->seconds, &last->amount) != 2)
			fail(0, "%s: pv printed no byte counts", pv->run->producer->name);
	return (struct progress){ (last->amount - before.amount) / GIB,
				  last->seconds - before.seconds };
}

void sample_pv(struct run *run)
{
	const char *argv[4] = { "pv", PV_FLAGS, run->row->pv_option, NULL };
	struct program pv = {};
	int reports[2];

	if (run->checking) {
		sample_verifying(run);
		return;
	}
	pv.input = start_on_pipe(run);
	make_pipe(reports);
	set_variable("LC_ALL", "C");
	pv.pid = spawn(run->row->new_pv ? settings.new_pv : "pv", argv, pv.input,
		       open_null(), reports[1]);
	close(reports[1]);
	pv.reports = allocated(fdopen(reports[0], "r"));
	time_program(run, pv, read_reports);
}

static void suspend_process(pid_t pid)
{
	if (kill(pid, SIGSTOP) || waitpid(pid, NULL, WUNTRACED) < 0)
		fail(errno, "cannot suspend a reader");
}

static void resume_process(pid_t pid)
{
	if (kill(pid, SIGCONT))
		fail(errno, "cannot resume a reader");
}

/* Discards bytes until the end of the input, or until @deadline has passed. */
static void discard_until(int input, double deadline)
{
	int null = open_null();
	ssize_t size;

	do {
		size = splice(input, NULL, null, NULL, GIB, 0);
		if (size < 0)
			fail(errno, "cannot empty a pipe");
	} while (size > 0 && now() < deadline);
	close(null);
}

/*
 * wc prints its only count when it ends, so it is stopped except during the timed window. We
 * discard the bytes of the warm-up ourselves, and those that are left once the producer is killed.
 */
static struct progress let_wc_count(void *context, double seconds)
{
	struct program *wc = context;
	double start = now(), elapsed, bytes;

	alarm(START_SECONDS + seconds);
	if (!wc->run->timing) {
		discard_until(wc->input, start + seconds);
		return (struct progress){};
	}
	resume_process(wc->pid);
	await_child_exit(seconds);
	suspend_process(wc->pid);
	elapsed = now() - start;

	if (killpg(wc->run->pid, SIGKILL))
		fail(errno, "cannot stop %s", wc->run->producer->name);
	discard_until(wc->input, INFINITY);
	resume_process(wc->pid);
	if (fscanf(wc->reports, "%lf", &bytes) != 1)
		fail(0, "%s: wc printed no byte count", wc->run->producer->name);
	return (struct progress){ bytes / GIB, elapsed };
}

/* A reader has finished loading once it has taken a byte from its pipe. */
static void wait_until_reading(const int ends[2])
{
	int unread;

	if (write(ends[1], "y", 1) != 1)
		fail(errno, "cannot write to wc");
	for (;;) {
		if (ioctl(ends[0], FIONREAD, &unread))
			fail(errno, "cannot count the bytes in a pipe");
		if (unread == 0)
			return;
		if (await_child_exit(0.001))
			fail(0, "wc exited before it read its input");
	}
}

void sample_wc(struct run *run)
{
	int ends[2], reports[2];
	struct program wc = {};

	if (run->checking) {
		sample_verifying(run);
		return;
	}
	block_sigchld();
	make_pipe(ends);
	/* A device has no end, but its position tells how much was read. */
	if (run->producer->start == open_source) {
		wc = start_program(run->row, open_source(run, ends), 0);
		wc.counter = open_proc(getpid(), "fdinfo/%d", wc.input);
		if (wc.counter < 0)
			fail(errno, "cannot open the fdinfo of the device");
		wc.key = "pos:";
		time_program(run, wc, watch_counter);
		return;
	}
	make_pipe(reports);
	wc.pid = spawn(find_program(run->row), run->row->words, ends[0], reports[1], -1);
	close(reports[1]);
	wc.reports = allocated(fdopen(reports[0], "r"));
	wait_until_reading(ends);
	suspend_process(wc.pid);
	wc.input = run->producer->start(run, ends);
	close(ends[1]);
	time_program(run, wc, let_wc_count);
}
