// SPDX-License-Identifier: GPL-2.0-only
/* Running one round in a child process, and checking what it leaves behind. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "calls.h"
#include "counters.h"
#include "endpoints.h"
#include "failures.h"
#include "lib/child.h"
#include "lib/cli.h"
#include "lib/clock.h"
#include "lib/device.h"
#include "rounds.h"
#include "strategies.h"

#define ROUND_SECONDS	60
/* It counts as a leak if half of the pages that carried the stream stay in use. */
#define LEAKED_PAGES	(STREAM_SIZE / getpagesize() / 2)
/* The first use of a path fills the kernel's caches, but a leak happens every time. */
#define LEAK_TRIES	3
#define DISCARD_PORT	9

struct chain *chain;
const char *stream;
static bool in_real_time;

/* No byte is 0, as those of untouched memory are, or above 127, as those of FOREIGN are. */
static const char *make_stream(void)
{
	char *bytes = allocated(malloc(STREAM_SIZE));
	unsigned short seed[3] = {};

	for (size_t i = 0; i < PATTERN_SIZE; i++)
		bytes[i] = 1 + nrand48(seed) % 127;
	for (size_t i = PATTERN_SIZE; i < STREAM_SIZE; i++)
		bytes[i] = bytes[i - PATTERN_SIZE];
	return bytes;
}

void prepare_rounds(bool real_time)
{
	/* If the counters are missing, stop before any path is reported. */
	count_pages_in_use(VMSTAT_PATH);
	stream = make_stream();
	in_real_time = real_time;
	if (signal(SIGPIPE, SIG_IGN) == SIG_ERR)
		fail(errno, "cannot ignore SIGPIPE");
}

/* Polls less often as time passes: this sleeps for @minimum_us plus a tenth of the time so far. */
static void back_off(int minimum_us, double start)
{
	usleep(minimum_us + (now() - start) / 10 * 1e6);
}

/* The sink does not read bytes that arrive by reference, so it cannot see a changed cache. */
static void check_device_cache(void)
{
	static char bytes[STREAM_SIZE];
	off_t offset = 0;
	ssize_t size;
	int ends[2];

	must(pipe(ends), "pipe");
	must(fcntl(ends[WRITE_END], F_SETPIPE_SZ, YESDEV_PRIVATE_CACHE_MAX), "F_SETPIPE_SZ");
	must(splice(device_fd(), &offset, ends[WRITE_END], NULL, YESDEV_PRIVATE_CACHE_MAX, 0),
	     "splice");
	size = must(read(ends[READ_END], bytes, sizeof(bytes)), "read");
	close(ends[READ_END]);
	close(ends[WRITE_END]);
	if (memcmp(bytes, stream, size))
		fail_round(NULL,
			   "a changed cache: something wrote into a page that the device lent");
}

/* If @step wrote to a file or to memory, later steps must have left those bytes unchanged. */
static void check_stored_bytes(const struct transfer_step *step)
{
	static char bytes[STREAM_SIZE];
	const struct endpoint *endpoint = step->to;
	off_t size = step->moved;

	if (endpoint->kind == MEMORY)
		check_bytes(endpoint->bytes, 0, size, "a changed page of memory");
	if (!is_file(endpoint))
		return;
	if (pread(endpoint->ends[READ_END], bytes, sizeof(bytes), 0) != size)
		fail_round(step, "a wrong result: the file's size is not %jd", (intmax_t)size);
	check_bytes(bytes, 0, size, "a changed page cache");
}

/* TCP defers freeing some buffers until the CPU that allocated them next handles a packet. */
static void send_packet_on_each_cpu(void)
{
	struct sockaddr_in self = { .sin_family = AF_INET, .sin_port = htons(DISCARD_PORT),
				    .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int sender = socket(AF_INET, SOCK_DGRAM, 0);

	if (sender < 0)
		fail(errno, "cannot check for leaks: socket");
	for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++) {
		cpu_set_t one = {};

		CPU_SET(cpu, &one);
		if (sched_setaffinity(0, sizeof(one), &one))
			fail(errno, "cannot check for leaks: sched_setaffinity");
		if (sendto(sender, "", 1, 0, (struct sockaddr *)&self, sizeof(self)) < 0)
			fail(errno, "cannot check for leaks: sendto");
	}
	close(sender);
}

/* Once the chain is closed, nothing may still refer to the device's pages. */
static void check_references(void)
{
	long long count = count_cache_references(device_fd());
	double start = now();

	while (count > 0 && now() < start + STUCK_SECONDS) {
		send_packet_on_each_cpu();
		back_off(1000, start);
		count = count_cache_references(device_fd());
	}
	if (count > 0)
		fail_round(NULL, "a leak: %lld references to the device's pages remain", count);
	if (count < 0)
		fail_round(NULL,
			   "a lost reference: the device's pages were let go %lld times too often",
			   -count);
}

/* This is the round's process. @data points to the strategy. */
static void run_strategy(void *data)
{
	void (**strategy)(void) = data;

	open_chain();
	(*strategy)();
	for (const struct transfer_step *step = first_step(); step < last_step(); step++)
		check_stored_bytes(step);
	check_device_cache();
	close_chain();
	check_references();
}

/* Records a failure that is seen from outside the round's process. */
static void record_failure(const char *why)
{
	chain->result.outcome = FAILED;
	snprintf(chain->result.why, sizeof(chain->result.why), "%s", why);
	describe_all_steps();
}

static void replace_chain(const struct path *const chosen[], int count, uint64_t seed)
{
	if (chain && munmap(chain, sizeof(*chain)))
		fail(errno, "cannot free shared memory");
	chain = map_shared(sizeof(*chain));
	if (!chain)
		fail(errno, "cannot share memory");
	memcpy(chain->paths, chosen, count * sizeof(*chosen));
	memcpy(chain->seed, &seed, sizeof(chain->seed));
	chain->real_time = in_real_time;
}

/* Returns false if the process timed out, and was killed. */
static bool wait_for_round(pid_t pid, int *status)
{
	double start = now();

	while (now() < start + ROUND_SECONDS) {
		pid_t ended = waitpid(pid, status, WNOHANG);

		if (ended < 0)
			fail(errno, "cannot wait for a process");
		if (ended == pid)
			return true;
		back_off(2000, start);
	}
	/* It is not waited for, since a process that is stuck in the kernel may never end. */
	if (kill(pid, SIGKILL))
		fail(errno, "cannot kill a process");
	return false;
}

void run_round(const struct path *const chosen[], int count, void (*strategy)(void), uint64_t seed)
{
	long long taint_before = read_taint_flags();
	int status = 0;
	bool ended;
	pid_t pid;

	replace_chain(chosen, count, seed);
	chain->random_buffers = strategy == test_nonblocking || strategy == test_blocking;
	pid = start_in_child(run_strategy, &strategy, SIGKILL);
	if (pid < 0)
		fail(errno, "cannot start a process");
	ended = wait_for_round(pid, &status);

	chain->result.kernel_tainted = read_taint_flags() != taint_before;
	if (chain->result.kernel_tainted)
		record_failure("crashed: the kernel has put an oops or a warning in its log");
	else if (!ended && chain->result.outcome == INTACT)
		record_failure("stuck: a call did not return");
	else if (WIFSIGNALED(status))
		record_failure("crashed: a signal ended the round");
	else if (WEXITSTATUS(status) != 0)
		give_up();	/* The round could not tell, and has said why. */
}

/* The kernel frees some pages late, so this allows a second. */
static bool pages_are_freed(long long in_use_before)
{
	double deadline = now() + 1;

	while (count_pages_in_use(VMSTAT_PATH) > in_use_before + LEAKED_PAGES) {
		if (now() > deadline)
			return false;
		usleep(100000);
	}
	return true;
}

void check_for_leaks(const struct path *path)
{
	for (int tries = 0; tries < LEAK_TRIES; tries++) {
		long long in_use_before = count_pages_in_use(VMSTAT_PATH);

		run_round(&path, 1, test_full_buffers, 0);
		if (chain->result.outcome != INTACT || pages_are_freed(in_use_before))
			return;
	}
	record_failure("a leak: the pages that carried the stream were not freed");
}
