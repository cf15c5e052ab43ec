// SPDX-License-Identifier: GPL-2.0-only
/* Outputs that this program reads itself. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "bench.h"
#include "lib/device.h"
#include "lib/tcp.h"

struct reader {
	struct trial *trial;
	ssize_t (*take)(struct reader *reader);
	int input, drain;	/* where splices go */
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
	return splice(reader->input, NULL, reader->drain, NULL, GIB, 0);
}

/* The same call, to the driver's sink. */
static ssize_t vouch(struct reader *reader)
{
	return discard(reader);
}

static int open_sink(struct line line)
{
	return ioctl(open_stream(line, (struct yesdev_config){}), YESDEV_OPEN_SINK, 0);
}

static ssize_t copy(struct reader *reader)
{
	return read(reader->input, reader->buffer, READ_SIZE);
}

static ssize_t copy_memory(struct reader *reader)
{
	memcpy(reader->buffer, reader->expected, READ_SIZE);
	return READ_SIZE;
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

static struct reader make_reader(struct trial *trial, int input,
				 ssize_t (*take)(struct reader *reader))
{
	return (struct reader){
		.trial = trial,
		.take = take,
		.input = input,
		.drain = take == vouch ? open_sink(trial->line) :
					 open("/dev/null", O_WRONLY | O_CLOEXEC),
		.buffer = allocate(READ_SIZE),
		.expected = block_of_lines(trial->line, READ_SIZE + trial->line.size),
	};
}

static void time_reader(struct reader *reader, pid_t producer)
{
	struct trial *trial = reader->trial;
	struct meter meter;
	/* Pipelines that share the CPUs need time to get their turns. */
	double window = settings.window * trial->row->pipelines;

	take_for(reader, START_SECONDS, 1);
	meter = meter_of(producer);
	--*trial->starting;
	do
		take_for(reader, window * 0.8, UINT64_MAX);
	while (*trial->starting > 0);
	if (trial->checking)
		return;

	trial->cpu_seconds = -read_meter(&meter);
	trial->start = now();
	trial->amount = (double)take_for(reader, window, UINT64_MAX) / GIB;
	if (!trial->amount)
		trial->amount = (double)take_for(reader, START_SECONDS, 1) / GIB;
	trial->end = now();
	trial->cpu_seconds += read_meter(&meter);
}

static void read_producer(struct trial *trial, const int ends[2],
			  ssize_t (*take)(struct reader *reader))
{
	pid_t pid = start_producer(trial, ends[1]);
	struct reader reader = make_reader(trial, ends[0], trial->checking ? verify : take);

	close(ends[1]);
	time_reader(&reader, pid);
	stop_child(pid);
}

static void read_pipe(struct trial *trial, ssize_t (*take)(struct reader *reader))
{
	int ends[2], size = trial->row->pipe_size;

	make_pipe(ends);
	if (size && fcntl(ends[0], F_SETPIPE_SZ, size) < 0)
		fail(errno, "cannot make a pipe of %d bytes", size);
	read_producer(trial, ends, take);
}

void discarding_reader(struct trial *trial)
{
	read_pipe(trial, discard);
}

void copying_reader(struct trial *trial)
{
	if (trial->producer->kind == COPY_LIMIT)
		direct_reader(trial);
	else
		read_pipe(trial, copy);
}

void verifying_reader(struct trial *trial)
{
	read_pipe(trial, verify);
}

void checking_reader(struct trial *trial)
{
	read_pipe(trial, trial->producer->kind == OURS ? vouch : verify);
}

void socket_reader(struct trial *trial)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		fail(errno, "cannot make a socket");
	read_producer(trial, ends, copy);
}

bool has_loopback(void)
{
	int ends[2];

	return make_tcp_pair(ends, 0);
}

void tcp_reader(struct trial *trial)
{
	int ends[2];

	if (!make_tcp_pair(ends, 0))
		fail(errno, "cannot connect on the loopback");
	read_producer(trial, ends, copy);
}

/* The three programs share the row's CPUs, as those of a pipeline do. */
void relay_reader(struct trial *trial)
{
	int input[2], output[2];
	struct reader reader;
	pid_t yes, relay;

	pin(0, trial->row->cpus);
	if (trial->producer->kind == CHECK)
		return checked_output(trial);
	make_pipe(input);
	make_pipe(output);
	yes = spawn(find_our_yes(), (const char *[]){ "yes", NULL }, -1, input[1], -1);
	relay = spawn(find_relay(trial->row), trial->row->relay, input[0], output[1], -1);
	close(output[1]);
	reader = make_reader(trial, output[0], trial->checking ? verify : discard);
	time_reader(&reader, yes);
	stop_child(relay);
	stop_child(yes);
}

void direct_reader(struct trial *trial)
{
	const char *path = trial->producer->path;
	struct reader reader;

	if (path && !strcmp(path, "/dev/zero"))
		trial->line = (struct line){ "", 1 };
	reader = make_reader(trial, -1, !path ? copy_memory : trial->checking ? verify : copy);
	if (path)
		reader.input = open(path, O_RDONLY);
	time_reader(&reader, getpid());
}

void verify_file(struct trial *trial, int file, uint64_t size)
{
	struct reader reader = make_reader(trial, file, verify);

	lseek(file, 0, SEEK_SET);
	take_for(&reader, START_SECONDS, size);
}
