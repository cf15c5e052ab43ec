// SPDX-License-Identifier: GPL-2.0-only
/* Outputs that this program reads itself. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "bench.h"

#define READ_SIZE	(128 * KIB)
#define START_SECONDS	10

struct reader {
	const struct trial *trial;
	ssize_t (*take)(struct reader *reader);
	int input, null;
	uint64_t position;
	char *buffer;
	char *expected;		/* a line more than READ_SIZE, to start at any byte */
};

/* A timer ends each period, so that no reader pays for reading a clock. */
static volatile sig_atomic_t expired;

static void expire(int signal)
{
	expired = true;
}

static void start_timer(double seconds)
{
	/* It repeats, in case it first rings just before a call that blocks. */
	struct itimerval timer = {
		.it_value = { seconds, (seconds - (long)seconds) * 1e6 },
		.it_interval = { 1, 0 },
	};

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = expire }, NULL);
	setitimer(ITIMER_REAL, &timer, NULL);
	expired = false;
}

static ssize_t discard(struct reader *reader)
{
	return splice(reader->input, NULL, reader->null, NULL, GIB, 0);
}

static ssize_t copy(struct reader *reader)
{
	return read(reader->input, reader->buffer, READ_SIZE);
}

static ssize_t verify(struct reader *reader)
{
	size_t offset = reader->position % reader->trial->line.size;
	ssize_t got = copy(reader);

	if (got > 0 && memcmp(reader->buffer, reader->expected + offset, got))
		fail(0, "%s: wrong bytes in the %zd after byte %ju", reader->trial->producer->name,
		     got, (uintmax_t)reader->position);
	return got;
}

/* Returns the bytes taken, of which there must be some. */
static uint64_t take_for(struct reader *reader, double seconds, uint64_t enough)
{
	const char *name = reader->trial->producer->name;
	uint64_t start = reader->position;

	start_timer(seconds);
	while (!expired && reader->position - start < enough) {
		ssize_t got = reader->take(reader);

		if (got > 0)
			reader->position += got;
		else if (!got)
			fail(0, "%s: its output ended", name);
		else if (errno != EINTR)
			fail(errno, "%s: cannot read its output", name);
	}
	if (!reader->position)
		fail(0, "%s: no output in %g seconds", name, seconds);
	return reader->position - start;
}

static void read_producer(struct trial *trial, const int ends[2],
			  ssize_t (*take)(struct reader *reader))
{
	pid_t pid = start_producer(trial, ends[1]);
	struct reader reader = {
		.trial = trial,
		.take = trial->checking ? verify : take,
		.input = ends[0],
		.null = open("/dev/null", O_WRONLY),
		.buffer = allocate(READ_SIZE),
		.expected = allocate(READ_SIZE + trial->line.size),
	};
	clockid_t cpu_clock;

	close(ends[1]);
	repeat_line(trial->line, reader.expected, READ_SIZE + trial->line.size);
	take_for(&reader, START_SECONDS, 1);
	take_for(&reader, settings.window / 2, UINT64_MAX);

	errno = clock_getcpuclockid(pid, &cpu_clock);
	if (errno)
		fail(errno, "%s: cannot find its CPU clock", trial->producer->name);
	trial->cpu_seconds = -now(cpu_clock);
	trial->seconds = -now(CLOCK_MONOTONIC);
	trial->bytes = take_for(&reader, settings.window, UINT64_MAX);
	trial->seconds += now(CLOCK_MONOTONIC);
	trial->cpu_seconds += now(cpu_clock);
	stop_child(pid);
}

static void read_pipe(struct trial *trial, ssize_t (*take)(struct reader *reader))
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		fail(errno, "cannot make a pipe");
	read_producer(trial, ends, take);
}

void discarding_reader(struct trial *trial)
{
	read_pipe(trial, discard);
}

void copying_reader(struct trial *trial)
{
	read_pipe(trial, copy);
}

void verifying_reader(struct trial *trial)
{
	read_pipe(trial, verify);
}
