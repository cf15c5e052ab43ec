// SPDX-License-Identifier: GPL-2.0-only
/* Playing one round in a process of its own, and checking what it leaves behind. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "calls.h"
#include "faults.h"
#include "lib/cli.h"
#include "lib/clock.h"
#include "lib/device.h"
#include "places.h"
#include "rounds.h"

#define ROUND_SECONDS	60
#define LEAKED_PAGES	(LENGTH / PAGE / 2)
/* The first use of a path fills caches of the kernel's. A leak comes every time. */
#define LEAK_TRIES	3

struct chain *chain;
const char *stream;
static bool in_real_time;

void prepare_rounds(bool real_time)
{
	char *bytes = allocated(malloc(LENGTH));
	unsigned short seed[3] = {};

	/* No byte is 0, as untouched memory is, or above 127, as foreign ones are. */
	for (size_t i = 0; i < LENGTH; i++)
		bytes[i] = i < PATTERN_SIZE ? 1 + nrand48(seed) % 127 : bytes[i - PATTERN_SIZE];
	stream = bytes;
	in_real_time = real_time;
	signal(SIGPIPE, SIG_IGN);
}

/* Sums the numbers in the lines of a file that start with @key. It gives NAN if there are none. */
static double read_counts(const char *path, const char *key)
{
	FILE *file = fopen(path, "r");
	double sum = NAN;
	char line[256];

	if (!file)
		fail(errno, "cannot read %s", path);
	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, key, strlen(key)))
			sum = (isnan(sum) ? 0 : sum) + atof(strpbrk(line, " \t") ?: line);
	fclose(file);
	return sum;
}

void report_stuck(void)
{
	const struct leg *leg = last_leg();

	while (leg > chain->legs && count_waiting(leg) <= 0)
		leg--;
	fault(NULL, "stuck: %jd bytes stay in the %s, so a wake-up or those bytes were lost",
	      (intmax_t)count_waiting(leg), name_place(leg->from));
}

/* The sink never reads a byte that came by reference, so it would not see these. */
static void check_lent_pages(void)
{
	static char bytes[LENGTH];
	int device = chain->places->ends[0], ends[2];
	ssize_t size;

	must(pipe(ends), "pipe");
	fcntl(ends[1], F_SETPIPE_SZ, YESDEV_PRIVATE_CACHE_MAX);
	must(splice(device, &(off_t){ 0 }, ends[1], NULL, YESDEV_PRIVATE_CACHE_MAX, 0), "splice");
	size = must(read(ends[0], bytes, sizeof(bytes)), "read");
	close(ends[0]);
	close(ends[1]);
	if (memcmp(bytes, stream, size))
		fault(NULL, "a changed cache: something wrote into a page that the device lent");
}

static void check_lender(const struct leg *leg)
{
	static char bytes[LENGTH];
	const struct place *place = leg->to;

	if (is_file(place) && pread(place->ends[0], bytes, LENGTH, 0) != leg->moved)
		fault(leg, "a wrong result: the file's size is not %jd", (intmax_t)leg->moved);
	if (is_file(place) || place->bytes)
		check_bytes(place->bytes ?: bytes, 0, leg->moved,
			    place->bytes ? "a changed page of memory" : "a changed page cache");
}

/* TCP leaves some buffers to the CPU that made them, until that next has a packet. */
static void send_from_each_cpu(void)
{
	struct sockaddr_in self = { .sin_family = AF_INET, .sin_port = htons(9),
				    .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int sender = socket(AF_INET, SOCK_DGRAM, 0);

	for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++) {
		cpu_set_t one = {};

		CPU_SET(cpu, &one);
		sched_setaffinity(0, sizeof(one), &one);
		sendto(sender, "", 1, 0, (void *)&self, sizeof(self));
	}
	close(sender);
}

static void check_references(void)
{
	double start = now(), count;
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", chain->places->ends[0]);
	while ((count = read_counts(path, "cache_references:")) > 0 &&
	       now() < start + STUCK_SECONDS) {
		send_from_each_cpu();
		usleep(1000 + (now() - start) * 1e5);
	}
	if (count > 0)
		fault(NULL, "a leak: %.0f references to the device's pages remain", count);
	if (count < 0)
		fault(NULL, "a lost reference: the device's pages were let go %.0f times too often",
		      -count);
}

static noreturn void play(void (*drive)(void))
{
	open_chain();
	drive();
	for (const struct leg *leg = chain->legs; leg < last_leg(); leg++)
		check_lender(leg);
	check_lent_pages();
	close_chain();
	check_references();
	_exit(0);
}

static void conclude(const char *why)
{
	chain->finding.outcome = FAILED;
	snprintf(chain->finding.why, sizeof(chain->finding.why), "%s", why);
	add_calls(NULL);
}

void play_round(const struct path *const hops[], int count, void (*drive)(void), uint64_t seed)
{
	double taint = read_counts("/proc/sys/kernel/tainted", ""), start = now();
	int status = 0;
	pid_t pid, ended;

	if (chain)
		munmap(chain, sizeof(*chain));
	chain = mmap(NULL, sizeof(*chain), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		     -1, 0);
	if (chain == MAP_FAILED)
		fail(errno, "cannot share memory");
	memcpy(chain->hops, hops, count * sizeof(*hops));
	memcpy(chain->seed, &seed, sizeof(chain->seed));
	chain->plain = drive != take_turns && drive != send_bursts;
	chain->real_time = in_real_time;
	pid = fork();
	if (pid < 0)
		fail(errno, "cannot start a process");
	if (!pid)
		play(drive);

	/* A process that is stuck in the kernel may never end, even when it is killed. */
	while (!(ended = waitpid(pid, &status, WNOHANG)) && now() < start + ROUND_SECONDS)
		usleep(2000 + (now() - start) * 1e5);
	if (!ended)
		kill(pid, SIGKILL);
	chain->finding.damaged = read_counts("/proc/sys/kernel/tainted", "") != taint;
	if (chain->finding.damaged)
		conclude("crashed: the kernel has put an oops or a warning in its log");
	else if (!ended && !chain->finding.outcome)
		conclude("stuck: a call did not return");
	else if (WIFEXITED(status) && WEXITSTATUS(status))
		give_up();
	else if (status)
		conclude("crashed: a signal ended the round");
}

/* Slabs are left out, since they keep what is freed. */
static double count_pages_in_use(void)
{
	const char *path = "/proc/vmstat";

	return read_counts(path, "pgalloc_") - read_counts(path, "pgfree") -
	       read_counts(path, "nr_slab_");
}

void look_for_leaks(const struct path *path)
{
	for (int tries = 0; tries < LEAK_TRIES; tries++) {
		double before = count_pages_in_use(), start;

		play_round(&path, 1, flood, 0);
		for (start = now(); now() < start + 1; usleep(100000))
			if (chain->finding.outcome ||
			    !(count_pages_in_use() > before + LEAKED_PAGES))
				return;
	}
	conclude("a leak: the pages that carried the stream were not freed");
}
