// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rows whose reader is yesbench itself. It discards, copies or verifies the bytes of a pipe, a
 * socket or a terminal.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <termios.h>
#include <unistd.h>

#include "bench/plan/producers.h"
#include "bench/produce/launch.h"
#include "bench/system/cpus.h"
#include "bench/system/memory.h"
#include "bench/system/process.h"
#include "jobs.h"
#include "lib/device.h"
#include "lib/io.h"
#include "lib/tcp_pair.h"
#include "readers.h"
#include "window.h"

/* The kernel drops the part of a datagram that a read has no room for. */
#define MAX_DATAGRAM	MIB

struct reader {
	struct run *run;
	ssize_t (*take)(struct reader *reader);	/* makes one call, and returns as read() does */
	int input;
	int splice_target;	/* /dev/null, or the sink */
	uint64_t position;
	bool datagrams;
	size_t read_size;
	char *buffer;
	char *expected;		/* @read_size bytes and one more line, to start at any offset */
};

/* A timer ends each period, so that no reader pays for reading a clock. */
static volatile sig_atomic_t expired;

static void expire(int signal)
{
	expired = true;
}

static void start_timer(double seconds)
{
	/* The timer repeats, in case its first signal comes just before a call that blocks. */
	struct itimerval timer = {
		.it_value = { seconds, (seconds - (long)seconds) * 1e6 },
		.it_interval = { 1, 0 },
	};
	const struct sigaction action = { .sa_handler = expire };

	if (sigaction(SIGALRM, &action, NULL))
		fail(errno, "cannot catch SIGALRM");
	if (setitimer(ITIMER_REAL, &timer, NULL))
		fail(errno, "cannot start a timer");
	expired = false;
}

static ssize_t discard(struct reader *reader)
{
	return splice(reader->input, NULL, reader->splice_target, NULL, GIB, 0);
}

/* This makes the same call, but make_reader() gives it the driver's sink, which verifies. */
static ssize_t splice_to_sink(struct reader *reader)
{
	return discard(reader);
}

static int open_sink(struct line line)
{
	int device = open_stream(line, (struct yesdev_config){});
	int sink;

	if (device < 0)
		fail(errno, YESDEV_PATH);
	sink = ioctl(device, YESDEV_OPEN_SINK, 0);
	if (sink < 0)
		fail(errno, "cannot open the sink");
	return sink;
}

static ssize_t receive_datagram(struct reader *reader)
{
	ssize_t size = recv(reader->input, reader->buffer, reader->read_size, MSG_TRUNC);

	if (size > (ssize_t)reader->read_size)
		fail(0, "%s: its datagram of %zd bytes is too long to read",
		     reader->run->producer->name, size);
	return size;
}

static ssize_t copy(struct reader *reader)
{
	if (reader->datagrams)
		return receive_datagram(reader);
	return read(reader->input, reader->buffer, reader->read_size);
}

static ssize_t copy_memory(struct reader *reader)
{
	memcpy(reader->buffer, reader->expected, READ_SIZE);
	return READ_SIZE;
}

static ssize_t verify(struct reader *reader)
{
	size_t offset = reader->position % reader->run->line.size;
	ssize_t got = copy(reader);

	if (got > 0 && memcmp(reader->buffer, reader->expected + offset, got))
		fail(0, "%s: wrong data in the %zd bytes at offset %ju",
		     reader->run->producer->name, got, (uintmax_t)reader->position);
	return got;
}

/* Takes bytes until the time is up, or it has @enough. */
static void take_for(struct reader *reader, double seconds, uint64_t enough)
{
	const char *name = reader->run->producer->name;

	start_timer(seconds);
	while (!expired && reader->position < enough) {
		ssize_t got = reader->take(reader);

		if (got > 0)
			reader->position += got;
		else if (!got)
			fail(0, "%s: its output ended early", name);
		else if (errno != EINTR)
			fail(errno, "%s: cannot read its output", name);
	}
}

static struct progress advance(void *context, double seconds)
{
	struct reader *reader = context;
	uint64_t before = reader->position;
	double start = now();

	if (seconds)
		take_for(reader, seconds, UINT64_MAX);
	if (reader->position == before)
		take_for(reader, START_SECONDS, before + 1);
	if (reader->position == before)
		fail(0, "%s: no output in %d seconds", reader->run->producer->name, START_SECONDS);
	return (struct progress){ (double)(reader->position - before) / GIB, now() - start };
}

static struct reader make_reader(struct run *run, int input,
				 ssize_t (*take)(struct reader *reader))
{
	bool datagrams = run->row->sample == sample_datagram;
	size_t read_size = datagrams ? MAX_DATAGRAM : READ_SIZE;

	return (struct reader){
		.run = run,
		.take = take,
		.input = input,
		.splice_target = take == splice_to_sink ? open_sink(run->line) : open_null(),
		.datagrams = datagrams,
		.read_size = read_size,
		.buffer = allocate_staggered(read_size),
		.expected = block_of_lines(run->line, read_size + run->line.size),
	};
}

static void time_reader(struct run *run, int input, ssize_t (*take)(struct reader *reader))
{
	struct reader reader;

	if (input < 0)
		take = copy_memory;
	else if (run->checking)
		take = verify;
	reader = make_reader(run, input, take);
	time_window(run, advance, &reader);
	stop_child(run->pid);
}

void sample_discarding(struct run *run)
{
	time_reader(run, start_on_pipe(run), discard);
}

void sample_copying(struct run *run)
{
	time_reader(run, start_on_pipe(run), copy);
}

void sample_verifying(struct run *run)
{
	time_reader(run, start_on_pipe(run), verify);
}

void sample_sink(struct run *run)
{
	if (run->producer->needs_device)
		time_reader(run, start_on_pipe(run), splice_to_sink);
	else
		time_reader(run, start_on_pipe(run), verify);
}

/* The seccomp filter knows only this architecture's system calls, so its effect is checked. */
void sample_fixed_pipe(struct run *run)
{
	int input = start_on_pipe(run);

	time_reader(run, input, copy);
	if (count_slots(input) != 1)
		fail(0, "%s: it enlarged a pipe that must have one page", run->producer->name);
}

static void copy_between(struct run *run, const int ends[2])
{
	run->producer->start(run, ends);
	close(ends[1]);
	time_reader(run, ends[0], copy);
}

static void copy_from_unix_socket(struct run *run, int type)
{
	int ends[2], size = run->row->send_buffer;

	if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends))
		fail(errno, "cannot make a socket");
	if (size && setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &size, sizeof(size)))
		fail(errno, "cannot set a send buffer of %d bytes", size);
	copy_between(run, ends);
}

void sample_socket(struct run *run)
{
	copy_from_unix_socket(run, SOCK_STREAM);
}

void sample_datagram(struct run *run)
{
	copy_from_unix_socket(run, SOCK_SEQPACKET);
}

bool has_loopback(const struct row *row)
{
	int ends[2];

	return make_tcp_pair_with(ends, (struct tcp_options){ .congestion = CONGESTION });
}

void sample_tcp(struct run *run)
{
	struct tcp_options options = {
		.send_buffer = run->row->send_buffer,
		.receive_buffer = run->row->receive_buffer,
		.congestion = CONGESTION,
	};
	int ends[2];

	if (!make_tcp_pair_with(ends, options))
		fail(errno, "cannot connect on the loopback");
	copy_between(run, ends);
}

/* The master is ends[0]. Callers exit after a failure, which closes what was opened. */
static bool open_raw_terminal(int ends[2])
{
	struct termios modes;
	const char *name;

	ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (ends[0] < 0 || grantpt(ends[0]) || unlockpt(ends[0]))
		return false;
	name = ptsname(ends[0]);
	if (!name)
		return false;
	ends[1] = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (ends[1] < 0 || tcgetattr(ends[1], &modes))
		return false;
	cfmakeraw(&modes);
	return !tcsetattr(ends[1], TCSANOW, &modes);
}

bool has_terminals(const struct row *row)
{
	int ends[2];

	return open_raw_terminal(ends);
}

void sample_terminal(struct run *run)
{
	int ends[2];

	if (!open_raw_terminal(ends))
		fail(errno, "cannot open a pseudo-terminal");
	copy_between(run, ends);
}

/* With SCHED_BATCH we do not preempt the writer, so it fills the large pipe before we run. */
static void read_in_batches(int pipe)
{
	int error = pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){});

	if (error)
		complain(error, "cannot use SCHED_BATCH, so the reader's cost is higher");
	grow_pipe(pipe, MIB / getpagesize());
}

/* Starts the row's program on @input, and times how fast its output can be discarded. */
static void discard_behind_program(struct run *run, int input, bool in_batches)
{
	int ends[2];
	pid_t pid;

	make_pipe(ends);
	pid = spawn(find_program(run->row), run->row->words, input, ends[1], -1);
	close(ends[1]);
	if (in_batches)
		read_in_batches(ends[0]);
	time_reader(run, ends[0], discard);
	stop_child(pid);
}

/*
 * The kernel does not count spliced bytes, so we count what the row's program passes on. We stand
 * in for /dev/null, and read in batches so as to cost as little.
 */
void sample_filter(struct run *run)
{
	discard_behind_program(run, start_on_pipe(run), true);
}

/* The three programs share the row's CPUs, as those of a pipeline do. */
void sample_relay(struct run *run)
{
	int ends[2];

	pin_to_cpus(0, run->row->cpus);
	if (run->producer->role == SUBJECT) {
		time_yescheck(run);
		return;
	}
	make_pipe(ends);
	run->pid = spawn(find_our_yes(), (const char *[]){ "yes", NULL }, -1, ends[1], -1);
	discard_behind_program(run, ends[0], false);
}

void verify_file(struct run *run, int file, uint64_t size)
{
	struct reader reader = make_reader(run, file, verify);

	if (lseek(file, 0, SEEK_SET) < 0)
		fail(errno, "cannot rewind a file");
	take_for(&reader, START_SECONDS, size);
}
