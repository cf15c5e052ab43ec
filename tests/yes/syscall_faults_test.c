// SPDX-License-Identifier: GPL-2.0-only
/*
 * The engine writes the right bytes, whichever of its system calls fails or returns a short count.
 * A run with no fault lists the calls, and each later run makes one of them go wrong. A long run
 * tries every fault, and a usual one tries a seeded sample.
 */
#include <pty.h>

#include "injector.h"
#include "modes.h"
#include "stream/stream.h"

#define HANG_SECONDS	60
#define TEST_SECONDS	7200
#define MAX_DESCRIPTORS	64
#define MAX_REPORTS	5
/* What a file holds before the stream begins. */
#define HEADING		"heading\n"
/* A stream goes on for at least this long after a fault, so that a batch is sent twice. */
#define AFTER_FAULT	(1100 * KIB + 1)

struct output {
	/* The engine writes to @ends[1], and the test reads @ends[0]. */
	void (*open)(int ends[2]);
	uint64_t length;
	bool is_file;
	bool is_datagram;
	/* To save time, what precedes a fault is compared only in the run that has no fault. */
	bool skips_to_fault;
};

enum device_choice {
	ENGINE_OPENS_DEVICE,
	CALLER_GIVES_DEVICE,
	CALLER_FORBIDS_DEVICE,
};

/* How one of the programs uses the engine. */
struct caller {
	const char *name;
	bool plain_start, uneven;
	size_t max_call_bytes, max_slots;
	enum device_choice device;
};

struct scenario {
	struct output output;
	const struct caller *caller;
	struct pattern line;
	double (*seconds_at)(uint64_t position);
};

/* The process that runs the engine shares this with the test. */
struct shared {
	struct injection injection;
	int error;
	uint64_t position, length;
	bool kept_descriptors;
};

struct tally {
	unsigned int runs, fired, failed;
};

static const struct caller callers[] = {
	{ "yes", .plain_start = true },
	{ "yescheck", .uneven = true, .max_slots = 256, .device = CALLER_GIVES_DEVICE },
	{ "yesfeed" },
	{ "yescheck with no device", .uneven = true, .max_slots = 256,
	  .device = CALLER_FORBIDS_DEVICE },
	{ "yesfeed with a call size", .max_call_bytes = MIB },
	{ "yescheck with a call size", .uneven = true, .max_call_bytes = 20011, .max_slots = 256,
	  .device = CALLER_GIVES_DEVICE },
};

static const size_t line_sizes[] = { 2, 7, 4097, 40000, 70001 };

/* The run that is in progress, for the report of a hang. */
static char description[256];

static void open_pipe(int ends[2])
{
	make_pipe(ends, 0);
}

static void open_one_page_pipe(int ends[2])
{
	make_pipe(ends, PAGE);
}

static void open_nonblocking_pipe(int ends[2])
{
	make_pipe(ends, 0);
	must(fcntl(ends[1], F_SETFL, O_NONBLOCK));
}

static void open_unix_socket(int ends[2])
{
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
}

static void open_datagram_socket(int ends[2])
{
	must(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
}

static void open_file(int ends[2])
{
	ends[0] = must(memfd_create("output", 0));
	ends[1] = must(dup(ends[0]));
	must(write(ends[1], HEADING, strlen(HEADING)));
}

/* As after the shell's ">>", the offset is 0 until the first write. */
static void open_file_to_append(int ends[2])
{
	open_file(ends);
	must(lseek(ends[1], 0, SEEK_SET));
	must(fcntl(ends[1], F_SETFL, O_APPEND));
}

static void open_terminal(int ends[2])
{
	struct termios raw = {};

	cfmakeraw(&raw);
	must(openpty(&ends[0], &ends[1], NULL, &raw, NULL));
}

/* This reader is far faster than any copy, so the engine's queue grows as soon as it can. */
static double fast_reader(uint64_t position)
{
	return position / 200e9;
}

/* This reader pauses for a second, once with a shallow queue and once with a deep one. */
static double pausing_reader(uint64_t position)
{
	double seconds = fast_reader(position);

	if (position > 2 * MIB)
		seconds++;
	if (position > 14 * MIB)
		seconds++;
	return seconds;
}

/* This reader pauses only after it has been given large buffers. */
static double late_pausing_reader(uint64_t position)
{
	return fast_reader(position) + (position > 300 * MIB ? 1 : 0);
}

static bool device_is_loaded(void)
{
	int fd = open("/dev/yes", O_RDONLY);
	bool is_loaded;

	if (fd < 0)
		return false;
	is_loaded = !ioctl(fd, YESDEV_GET_CONFIG, &(struct yesdev_config){});
	close(fd);
	return is_loaded;
}

/* Returns a mask. The engine keeps one descriptor on purpose, for its lock, so that is left out. */
static uint64_t open_descriptors(void)
{
	struct stat locked, file;
	bool found_lock = false;
	uint64_t mask = 0;

	must(stat("/proc/version", &locked));
	for (int fd = 0; fd < MAX_DESCRIPTORS; fd++) {
		if (fstat(fd, &file))
			continue;
		if (!found_lock && file.st_dev == locked.st_dev && file.st_ino == locked.st_ino)
			found_lock = true;
		else
			mask |= 1ULL << fd;
	}
	return mask;
}

/* A queue holds no more than has been sent, so twice that much shows all that was loaded. */
static void end_after_fault(struct stream *stream)
{
	const struct injection *injection = stream->context;
	uint64_t end = 2 * injection->fired_at + AFTER_FAULT;

	if (injection->has_fired && end < stream->length)
		stream->length = MAX(end, stream->position);
}

static void run_engine(const struct scenario *scenario, int output, struct shared *shared)
{
	const struct caller *caller = scenario->caller;
	static struct stream stream;
	uint64_t descriptors;
	int device = -1;

	stream.line = (struct line){ scenario->line.bytes, scenario->line.size };
	stream.output = output;
	stream.length = scenario->output.length;
	stream.plain_start = caller->plain_start;
	stream.uneven = caller->uneven;
	stream.max_call_bytes = caller->max_call_bytes;
	stream.max_slots = caller->max_slots;
	stream.on_progress = end_after_fault;
	stream.context = &shared->injection;
	if (caller->device != ENGINE_OPENS_DEVICE)
		stream.device = &device;
	if (caller->device == CALLER_GIVES_DEVICE && device_is_loaded() &&
	    stream.line.size <= YESDEV_PATTERN_MAX)
		device = open_pattern(scenario->line);

	descriptors = open_descriptors();
	shared->error = stream_write(&stream);
	shared->kept_descriptors = open_descriptors() == descriptors;
	shared->position = stream.position;
	shared->length = stream.length;
	/* A datagram socket has no end of file, but an empty datagram reads as one. */
	if (scenario->output.is_datagram)
		must(send(output, "", 0, 0));
}

/* Discards bytes that were written to the pipe @fd before the fault, and returns their number. */
static uint64_t skip_to_fault(int fd, const struct injection *injection)
{
	for (uint64_t skipped = 0;;) {
		int count;

		must(poll(&(struct pollfd){ fd, POLLIN }, 1, -1));
		count = queued(fd);
		if (!count || __atomic_load_n(&injection->has_fired, __ATOMIC_SEQ_CST))
			return skipped;
		discard(fd, count);
		skipped += count;
	}
}

/* Reads @fd to its end, and adds to @received. Returns whether all the bytes were right. */
static bool read_stream(int fd, struct pattern line, uint64_t *received)
{
	static char buffer[256 * KIB];
	bool is_right = true;

	for (;;) {
		ssize_t got = read(fd, buffer, sizeof(buffer));

		/* A terminal ends with EIO. */
		if (got == 0 || (got < 0 && errno == EIO))
			return is_right;
		must(got);
		is_right = is_right && matches(line, *received, buffer, got);
		*received += got;
	}
}

/* Only the output's own failure may end the stream. If tee() is refused, write() still works. */
static bool may_end_stream(const struct fault *fault)
{
	if (fault->effect != FAILS || !fault->call.writes_output)
		return false;
	if (fault->error == EINTR || fault->error == EAGAIN)
		return false;
	return fault->error != EPERM || !strncmp(fault->call.name, "write", strlen("write"));
}

/* Returns what is wrong with a run whose bytes were right, or NULL. */
static const char *find_problem(const struct shared *shared, uint64_t received)
{
	const struct injection *injection = &shared->injection;

	if (shared->error && !(injection->has_fired && may_end_stream(&injection->fault)))
		return "the stream ended with an error";
	if (shared->error && shared->error != injection->fault.error)
		return "the error is not the one that the output gave";
	if (!shared->error && received != shared->length)
		return "it reported success, but the length is wrong";
	if (received != shared->position)
		return "the stream's position is not the number of bytes that arrived";
	if (!shared->kept_descriptors)
		return "a descriptor leaked, or one of the caller's was closed";
	return NULL;
}

/* Returns what went wrong, or NULL. */
static const char *run_once(const struct scenario *scenario, struct shared *shared)
{
	uint64_t received = 0;
	int ends[2], status;
	bool is_right;
	pid_t child;

	scenario->output.open(ends);
	shared->injection.output = ends[1];
	shared->injection.seconds_at = scenario->seconds_at;
	shared->injection.has_fired = false;
	child = fork_child();
	if (!child) {
		close(ends[0]);
		start_injection(&shared->injection);
		run_engine(scenario, ends[1], shared);
		exit(0);
	}
	close(ends[1]);
	if (scenario->output.skips_to_fault && shared->injection.fault.effect != NO_EFFECT)
		received = skip_to_fault(ends[0], &shared->injection);
	if (scenario->output.is_file) {
		status = status_of(child);
		must(lseek(ends[0], strlen(HEADING), SEEK_SET));
		is_right = read_stream(ends[0], scenario->line, &received);
	} else {
		is_right = read_stream(ends[0], scenario->line, &received);
		status = status_of(child);
	}
	close(ends[0]);
	if (status)
		return "the engine died";
	return is_right ? find_problem(shared, received) : "the bytes are wrong";
}

static void describe(const struct scenario *scenario, const struct fault *fault)
{
	FILE *text = fmemopen(description, sizeof(description), "w");

	must(text ? 0 : -1);
	fprintf(text, "# %s, lines of %zu, ", scenario->caller->name, scenario->line.size);
	if (fault->effect == NO_EFFECT)
		fprintf(text, "no fault");
	else
		fprintf(text, "%s %s number %u%s ",
			fault->call.writes_output ? "output" : "private", fault->call.name,
			fault->call.number, fault->persists ? " onwards" : "");
	if (fault->effect == FAILS)
		fprintf(text, "fails with '%s'", strerror(fault->error));
	if (fault->effect == MOVES_LESS)
		fprintf(text, "moves at most %zu bytes", fault->limit);
	if (fault->effect == MOVES_HALF)
		fprintf(text, "moves half");
	fclose(text);
}

static void report_hang(int signal)
{
	dprintf(STDERR_FILENO, "%s: the engine hangs\n", description);
	abort();
}

static void try_fault(const struct scenario *scenario, struct fault fault, struct shared *shared,
		      struct tally *tally)
{
	const char *problem;

	describe(scenario, &fault);
	shared->injection.fault = fault;
	alarm(HANG_SECONDS);
	problem = run_once(scenario, shared);
	alarm(0);
	if (problem) {
		fprintf(stderr, "%s: %s\n", description, problem);
		tally->failed++;
	}
	if (fault.effect != NO_EFFECT)
		tally->runs++;
	if (shared->injection.has_fired)
		tally->fired++;
}

#define MAX_FAULTS 12

/* Lists the ways in which a call can go wrong, and returns their number. */
static size_t list_faults(const struct traced_call *traced, struct fault faults[MAX_FAULTS])
{
	struct call call = traced->call;
	size_t count = 0;

	faults[count++] = (struct fault){ call, FAILS, EINTR };
	faults[count++] = (struct fault){ call, FAILS, EAGAIN };
	faults[count++] = (struct fault){ call, FAILS, ENOMEM };
	faults[count++] = (struct fault){ call, FAILS, EIO };
	faults[count++] = (struct fault){ call, FAILS, EPERM, .persists = true };
	/* An output that is never ready would rightly be waited for without end. */
	if (!call.writes_output)
		faults[count++] = (struct fault){ call, FAILS, EAGAIN, .persists = true };
	if (traced->moved < 2)
		return count;

	faults[count++] = (struct fault){ call, MOVES_LESS, .limit = 1 };
	faults[count++] = (struct fault){ call, MOVES_LESS, .limit = traced->moved / 2 };
	faults[count++] = (struct fault){ call, MOVES_LESS, .limit = traced->moved - 1 };
	faults[count++] = (struct fault){ call, MOVES_HALF, .persists = true };
	if (traced->moved > PAGE)
		faults[count++] = (struct fault){ call, MOVES_LESS, .limit = PAGE };
	/* Some kernels return 0 from tee() when another writer shares the pipe. */
	if (!strcmp(call.name, "tee"))
		faults[count++] = (struct fault){ call, MOVES_LESS, .limit = 0 };
	return count;
}

/* Calls that move bytes have the most ways to corrupt a stream, so they get most of the sample. */
static struct fault pick_fault(const struct injection *clean)
{
	const struct traced_call *traced = &clean->trace[random_below(clean->traced)];
	struct fault faults[MAX_FAULTS];

	for (int tries = 0; tries < 2 && !traced->moved; tries++)
		traced = &clean->trace[random_below(clean->traced)];
	return faults[random_below(list_faults(traced, faults))];
}

/* Tries faults in the calls from byte @from on. A long run ignores @samples, and tries all. */
static void try_scenario(const struct scenario *scenario, int samples, uint64_t from,
			 struct tally *tally)
{
	struct shared *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	unsigned int max_failed = tally->failed + MAX_REPORTS;
	unsigned int enough_fired = tally->fired + samples;
	static struct injection clean;

	must(shared == MAP_FAILED ? -1 : 0);
	signal(SIGALRM, report_hang);
	shared->injection.from = from;
	try_fault(scenario, (struct fault){}, shared, tally);
	clean = shared->injection;
	must(clean.traced ? 0 : -1);

	/* A fault may not fire, since the number of calls varies with the reader. */
	for (int i = 0; i < rounds(4 * samples, 0) && tally->fired < enough_fired; i++)
		try_fault(scenario, pick_fault(&clean), shared, tally);
	for (int i = 0; i < rounds(0, clean.traced) && tally->failed < max_failed; i++) {
		struct fault faults[MAX_FAULTS];
		size_t count = list_faults(&clean.trace[i], faults);

		for (size_t j = 0; j < count; j++)
			try_fault(scenario, faults[j], shared, tally);
	}
	must(munmap(shared, sizeof(*shared)));
}

/* A guest is emulated, and so is many times slower. */
static int sample_size(int native, int in_guest)
{
	return getenv("YESDEV_MODULE") ? in_guest : native;
}

static struct pattern line_with_size(size_t size)
{
	return size == DEFAULT.size ? DEFAULT : line_of(size);
}

static bool has_passed(struct tally tally)
{
	fprintf(stderr, "# %u of %u faults fired, and %u runs failed\n", tally.fired, tally.runs,
		tally.failed);
	return !tally.failed && tally.fired;
}

/* A usual run gives each caller one line size, and a long run gives it all of them. */
static bool survives_faults(struct output output, int samples)
{
	struct tally tally = {};
	size_t next_line;

	seed_random(output.length);
	next_line = random_below(ARRAY_SIZE(line_sizes));
	for (size_t i = 0; i < ARRAY_SIZE(callers); i++) {
		for (int j = 0; j < rounds(1, ARRAY_SIZE(line_sizes)); j++) {
			size_t size = line_sizes[next_line++ % ARRAY_SIZE(line_sizes)];
			struct scenario scenario = { output, &callers[i], line_with_size(size),
						     fast_reader };

			try_scenario(&scenario, samples, 0, &tally);
		}
	}
	return has_passed(tally);
}

/* The calls before byte @from are left to the other tests. A usual run takes one line size. */
static bool survives_faults_in_reloads(struct output output, double (*seconds_at)(uint64_t),
				       uint64_t from, int samples)
{
	const size_t usual_size = 7;
	struct tally tally = {};

	seed_random(output.length);
	for (size_t i = 0; i < ARRAY_SIZE(line_sizes); i++) {
		struct scenario scenario = { output, &callers[0], line_with_size(line_sizes[i]),
					     seconds_at };

		if (rounds(line_sizes[i] == usual_size, true))
			try_scenario(&scenario, samples, from, &tally);
	}
	return has_passed(tally);
}

/* Each output has a length of its own, which also seeds its sample. */
TEST_F_TIMEOUT(yes, pipe, TEST_SECONDS)
{
	struct output output = { open_pipe, 1500001 };

	EXPECT_TRUE(survives_faults(output, sample_size(40, 5)));
}

TEST_F_TIMEOUT(yes, pipe_of_one_page, TEST_SECONDS)
{
	struct output output = { open_one_page_pipe, 700001 };

	EXPECT_TRUE(survives_faults(output, sample_size(10, 1)));
}

TEST_F_TIMEOUT(yes, nonblocking_pipe, TEST_SECONDS)
{
	struct output output = { open_nonblocking_pipe, 1300003 };

	EXPECT_TRUE(survives_faults(output, sample_size(20, 2)));
}

TEST_F_TIMEOUT(yes, unix_socket, TEST_SECONDS)
{
	struct output output = { open_unix_socket, 1300021 };

	EXPECT_TRUE(survives_faults(output, sample_size(20, 2)));
}

TEST_F_TIMEOUT(yes, tcp_socket, TEST_SECONDS)
{
	struct output output = { make_tcp_pair, 1300027 };

	EXPECT_TRUE(survives_faults(output, sample_size(20, 2)));
}

TEST_F_TIMEOUT(yes, datagram_socket, TEST_SECONDS)
{
	struct output output = { open_datagram_socket, 150001, .is_datagram = true };

	EXPECT_TRUE(survives_faults(output, sample_size(10, 1)));
}

TEST_F_TIMEOUT(yes, file, TEST_SECONDS)
{
	struct output output = { open_file, 400009, .is_file = true };

	EXPECT_TRUE(survives_faults(output, sample_size(10, 1)));
}

TEST_F_TIMEOUT(yes, file_in_append_mode, TEST_SECONDS)
{
	struct output output = { open_file_to_append, 400031, .is_file = true };

	EXPECT_TRUE(survives_faults(output, sample_size(10, 1)));
}

TEST_F_TIMEOUT(yes, terminal, TEST_SECONDS)
{
	struct output output = { open_terminal, 150011 };

	EXPECT_TRUE(survives_faults(output, sample_size(10, 1)));
}

TEST_F_TIMEOUT(yes, pipe_whose_queue_grows_and_shrinks, TEST_SECONDS)
{
	struct output output = { open_pipe, 30 * MIB + 1 };

	EXPECT_TRUE(survives_faults_in_reloads(output, pausing_reader, MIB, sample_size(40, 3)));
}

/* Only a long run goes on until the engine has given up the large buffers again. */
TEST_F_TIMEOUT(with_device, pipe_that_gets_large_buffers, TEST_SECONDS)
{
	struct output output = { open_pipe, rounds(150, 420) * MIB + 1, .skips_to_fault = true };

	EXPECT_TRUE(survives_faults_in_reloads(output, late_pausing_reader, 128 * MIB,
					       sample_size(20, 5)));
}

/* With lines of two bytes, a short tee() into the staging pipe still ends at the end of a line. */
TEST_F_TIMEOUT(with_device, large_buffers_that_are_staged_only_in_part, TEST_SECONDS)
{
	struct output output = { open_pipe, 250 * MIB, .skips_to_fault = true };
	struct scenario scenario = { output, &callers[1], DEFAULT, fast_reader };
	struct fault fault = { { "tee", .number = 1 }, MOVES_LESS, .limit = PAGE };
	struct shared *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct tally tally = {};

	ASSERT_NE(MAP_FAILED, shared);
	shared->injection.from = 50 * MIB;
	try_fault(&scenario, fault, shared, &tally);
	EXPECT_TRUE(has_passed(tally));
}

TEST_HARNESS_MAIN
