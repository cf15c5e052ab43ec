// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "calls.h"
#include "costs.h"
#include "faults.h"
#include "lib/cli.h"
#include "lib/clock.h"
#include "rounds.h"

/* The least batch is one that no timer broke into. */
#define BATCHES		21
#define BATCH_SECONDS	0.0001
/* What comes every second or fourth time is then in each batch alike. */
#define BATCH_MULTIPLE	4

static FILE *output;
static char bytes[4 * STEP];
static int there[2], back[2];
static size_t size;

static double time_batch(void (*operate)(void), int count)
{
	double start = now();

	for (int i = 0; i < count; i++)
		operate();
	return (now() - start) / count;
}

static void count_operation(const char *name, void (*operate)(void))
{
	struct json json = { .file = output };
	double least = INFINITY;
	int count = BATCH_MULTIPLE;

	time_batch(operate, 50);
	while (time_batch(operate, count) * count < BATCH_SECONDS)
		count *= 2;
	for (int i = 0; i < BATCHES; i++)
		least = fmin(least, time_batch(operate, count));
	json_open(&json, NULL, '{');
	json_text(&json, "name", name);
	json_count(&json, "instructions", llround(least * 1e9));
	add_profile(&json, operate);
	json_close(&json, '}');
	fflush(output);
}

/* The same bytes go each time, so a file does not grow. */
static void move_one_step(void)
{
	for (const struct leg *leg = chain->legs; leg <= last_leg(); leg++) {
		struct record record = { .call = leg->call };

		if (leg->call == WRITE && is_file(leg->to))
			lseek(leg->to->ends[1], 0, SEEK_SET);
		while (record.position < STEP) {
			record.size = STEP - record.position;
			record.result = make_call(leg, &record, &(off_t){ record.position });
			if (record.result <= 0)
				fault(leg, "a wrong result: %s", strerror(-record.result));
			record.position += record.result;
		}
	}
}

static void count_chain(void)
{
	/* The sink's cost is not the kernel's. */
	dup2(must(open("/dev/null", O_WRONLY), "open"), last_leg()->to->ends[1]);
	count_operation(chain->hops[0]->name, move_one_step);
	_exit(0);
}

void count_path(FILE *file, const struct path *path)
{
	output = file;
	play_round(&path, 1, count_chain, 0);
}

static void write_and_read(void)
{
	must(write(there[1], bytes, size), "write");
	must(read(back[0], bytes, size), "read");
}

static void read_the_device(void)
{
	must(pread(chain->places->ends[0], bytes, sizeof(bytes), 0), "pread");
}

static void count_reads_and_writes(void)
{
	count_operation("read 64 KiB of the device", read_the_device);
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, there), "socketpair");
	back[0] = there[0];
	size = 16;
	count_operation("16 bytes in a Unix socket", write_and_read);
	must(pipe(there), "pipe");
	back[0] = there[0];
	count_operation("16 bytes in a pipe", write_and_read);
	size = PAGE;
	count_operation("4 KiB in a pipe", write_and_read);

	size = 1;
	must(pipe(back), "pipe");
	if (!must(fork(), "fork")) {
		close(there[1]);
		while (read(there[0], bytes, 1) > 0)
			must(write(back[1], bytes, 1), "write");
		_exit(0);
	}
	count_operation("a wake-up, and one back", write_and_read);
	_exit(0);
}

void count_small_operations(FILE *file)
{
	const struct path *any = paths;

	output = file;
	play_round(&any, 1, count_reads_and_writes, 0);
}
