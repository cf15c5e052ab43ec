// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/proc_number.h"
#include "lib/processes.h"
#include "memory.h"
#include "process.h"
#include "producers.h"
#include "programs.h"
#include "readers.h"
#include "starts.h"
#include "window.h"

#define MAX_WORDS	8
/* A program reads less than this while it loads. */
#define STARTED		(64 * KIB)

struct program {
	struct run *run;
	pid_t pid;
	int input;
	int counter;		/* a file in /proc that has @key, and then the bytes so far */
	const char *key;
	FILE *reports;		/* or else the program's own */
	struct progress reported;
};

static double count_bytes(const struct program *program)
{
	long long bytes;

	if (!pread_proc_number(program->counter, program->key, &bytes))
		fail(errno, "cannot count the bytes that a reader has read");
	return bytes;
}

static struct program start_program(const struct row *row, int input, int file_names)
{
	static const char *argv[MAX_WORDS + FILE_NAMES];
	/* grep stops at the first match if it writes to /dev/null. */
	int output = strcmp(row->words[0], "grep") ? open("/dev/null", O_WRONLY | O_CLOEXEC) :
						     memfd_create("counts", MFD_CLOEXEC);
	struct program program = { .input = input, .key = "rchar:" };
	int count = 0;

	for (; row->words[count]; count++)
		argv[count] = row->words[count];
	while (file_names--)
		argv[count++] = "0";
	argv[count] = NULL;
	setenv("LC_ALL", "C", true);
	program.pid = spawn(find_program(row), argv, input, output, output);
	program.counter = open_proc(program.pid, "io");
	close(output);
	return program;
}

/* Only the reader of a small file may end, and then the sample does. */
static struct progress watch_counter(void *context, double seconds)
{
	struct program *program = context;
	double start = now(), before = count_bytes(program), after;
	bool ended = doze(seconds);

	while ((after = count_bytes(program)) <= (seconds ? before : STARTED) && !ended)
		ended = doze(0.001) || now() > start + seconds + START_SECONDS;
	if (ended && !(program->run->file_names && program->run->timing))
		fail(0, "%s: its output ended, or its reader did", program->run->producer->name);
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

void probe_program(struct run *run)
{
	int input;

	if (run->checking)
		return run->producer->role == LIMIT ? (void)0 : probe_verifying(run);
	watch_children();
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
			fail(0, "%s: pv gave no figures", pv->run->producer->name);
	return (struct progress){ (last->amount - before.amount) / GIB,
				  last->seconds - before.seconds };
}

void probe_pv(struct run *run)
{
	const char *argv[4] = { "pv", PV_FLAGS, run->row->pv_option, NULL };
	struct program pv = {};
	int reports[2];

	if (run->checking)
		return probe_verifying(run);
	pv.input = start_on_pipe(run);
	make_pipe(reports);
	setenv("LC_ALL", "C", true);
	pv.pid = spawn(run->row->new_pv ? settings.new_pv : "pv", argv, pv.input,
		       open("/dev/null", O_WRONLY), reports[1]);
	close(reports[1]);
	pv.reports = allocated(fdopen(reports[0], "r"));
	time_program(run, pv, read_reports);
}

static void suspend(pid_t pid)
{
	kill(pid, SIGSTOP);
	waitpid(pid, NULL, WUNTRACED);
}

/*
 * wc prints one count, at its end. So it runs for the window alone: we take the bytes of the
 * warm-up ourselves, and those that are left once the producer is killed.
 */
static struct progress let_wc_count(void *context, double seconds)
{
	struct program *wc = context;
	int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
	struct progress progress = { .seconds = -now() };

	alarm(START_SECONDS + seconds);
	if (wc->run->timing) {
		kill(wc->pid, SIGCONT);
		doze(seconds);
		suspend(wc->pid);
		progress.seconds += now();
		killpg(wc->run->pid, SIGKILL);
	}
	while (splice(wc->input, NULL, null, NULL, GIB, 0) > 0 &&
	       (wc->run->timing || progress.seconds + now() < seconds))
		;
	if (wc->run->timing &&
	    (kill(wc->pid, SIGCONT) || fscanf(wc->reports, "%lf", &progress.amount) != 1))
		fail(0, "%s: wc gave no count", wc->run->producer->name);
	progress.amount /= GIB;
	return progress;
}

void probe_wc(struct run *run)
{
	int ends[2], reports[2], unread = 1;
	struct program wc = {};

	if (run->checking)
		return probe_verifying(run);
	watch_children();
	make_pipe(ends);
	/* A device has no end, but its position tells how much was read. */
	if (run->producer->start == open_source) {
		wc = start_program(run->row, open_source(run, ends), 0);
		wc.counter = open_proc(getpid(), "fdinfo/%d", wc.input);
		wc.key = "pos:";
		return time_program(run, wc, watch_counter);
	}
	make_pipe(reports);
	wc.pid = spawn(find_program(run->row), run->row->words, ends[0], reports[1], -1);
	close(reports[1]);
	wc.reports = allocated(fdopen(reports[0], "r"));
	/* It has started once it has taken a byte. */
	if (write(ends[1], "y", 1) != 1)
		fail(errno, "cannot write to wc");
	while (!ioctl(ends[0], FIONREAD, &unread) && unread)
		if (doze(0.001))
			fail(0, "wc ended at once");
	suspend(wc.pid);
	wc.input = run->producer->start(run, ends);
	close(ends[1]);
	time_program(run, wc, let_wc_count);
}
