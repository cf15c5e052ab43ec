// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counting the instructions of fixed operations. The guest's clock advances by one nanosecond for
 * each instruction, so an operation is simply timed.
 */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "calls.h"
#include "costs.h"
#include "failures.h"
#include "lib/child.h"
#include "lib/cli.h"
#include "lib/clock.h"
#include "profile.h"
#include "rounds.h"

/* Take the minimum of this many batches, to exclude timer interrupts. */
#define BATCHES		21
#define BATCH_SECONDS	0.0001
/*
 * With a multiple of 4, work that the kernel does on every second or fourth call has the same share
 * of each batch.
 */
#define BATCH_MULTIPLE	4
#define WARM_UP_COUNT	50

static FILE *output;
static char bytes[4 * CHUNK];
/* write_and_read() writes @size bytes to @request, and reads them from @reply. */
static int request[2], reply[2];
static size_t size;

/* Returns the mean seconds of one operation. */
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
	double minimum = INFINITY;
	int count = BATCH_MULTIPLE;

	time_batch(operate, WARM_UP_COUNT);
	while (time_batch(operate, count) * count < BATCH_SECONDS)
		count *= 2;
	for (int i = 0; i < BATCHES; i++)
		minimum = fmin(minimum, time_batch(operate, count));
	json_open(&json, NULL, '{');
	json_text(&json, "name", name);
	json_count(&json, "instructions", llround(minimum * 1e9));
	add_profile(&json, operate);
	json_close(&json, '}');
	if (fflush(output) || ferror(output))
		fail(errno, "cannot write the counts of instructions");
}

/* Each repetition uses the same offsets, so a file does not grow. */
static void move_one_chunk(void)
{
	for (const struct transfer_step *step = first_step(); step <= last_step(); step++) {
		struct call_record record = { .call = step->call };

		if (step->call == WRITE && is_file(step->to))
			must(lseek(output_of(step), 0, SEEK_SET), "lseek");
		while (record.position < CHUNK) {
			off_t offset = record.position;

			record.size = CHUNK - record.position;
			record.result = make_call(step, &record, &offset);
			if (record.result <= 0)
				fail_round(step, "a wrong result: %s", strerror(-record.result));
			record.position += record.result;
		}
	}
}

/* This scenario exits early, because the checks at the end of a round do not apply to it. */
static void count_chain(void)
{
	int null = must(open("/dev/null", O_WRONLY), "open");

	/* /dev/null replaces the sink, whose own work is no part of the path's cost. */
	must(dup2(null, output_of(last_step())), "dup2");
	count_operation(chain->paths[0]->name, move_one_chunk);
	_exit(0);
}

void count_path(FILE *file, const struct path *path)
{
	output = file;
	run_round(&path, 1, count_chain, 0);
}

static void write_and_read(void)
{
	must(write(request[WRITE_END], bytes, size), "write");
	must(read(reply[READ_END], bytes, size), "read");
}

static void read_the_device(void)
{
	must(pread(device_fd(), bytes, sizeof(bytes), 0), "pread");
}

static void echo_bytes(void *unused)
{
	close(request[WRITE_END]);
	while (must(read(request[READ_END], bytes, 1), "read") > 0)
		must(write(reply[WRITE_END], bytes, 1), "write");
}

/* This scenario uses only the device of its chain, and exits early too. */
static void count_reads_and_writes(void)
{
	count_operation("read 64 KiB of the device", read_the_device);
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, request), "socketpair");
	reply[READ_END] = request[READ_END];
	size = 16;
	count_operation("16 bytes in a Unix socket", write_and_read);
	must(pipe(request), "pipe");
	reply[READ_END] = request[READ_END];
	count_operation("16 bytes in a pipe", write_and_read);
	size = PAGE;
	count_operation("4 KiB in a pipe", write_and_read);

	size = 1;
	must(pipe(reply), "pipe");
	must(start_in_child(echo_bytes, NULL, SIGKILL), "fork");
	count_operation("a wake-up, and one back", write_and_read);
	_exit(0);
}

void count_small_operations(FILE *file)
{
	const struct path *any = paths;

	output = file;
	run_round(&any, 1, count_reads_and_writes, 0);
}
