// SPDX-License-Identifier: GPL-2.0-only
/* The strategies with nothing random in them: one thread moves all the bytes that wait. */
#include <sys/param.h>
#include <unistd.h>

#include "calls.h"
#include "counters.h"
#include "failures.h"
#include "lib/clock.h"
#include "strategies.h"

void await_progress(bool moved, double *last_progress)
{
	double stalled_seconds;

	if (moved) {
		*last_progress = now();
		return;
	}
	stalled_seconds = now() - *last_progress;
	if (stalled_seconds > STUCK_SECONDS)
		fail_as_stuck();
	usleep(stalled_seconds / 10 * 1e6);
}

static void make_all_nonblocking(void)
{
	for (struct transfer_step *step = first_step(); step <= last_step(); step++)
		make_nonblocking(step);
}

/* Each step up to @final tries once to move what waits for it. Returns whether any bytes moved. */
static bool transfer_waiting(const struct transfer_step *final)
{
	bool moved = false;

	for (struct transfer_step *step = first_step(); step <= final; step++) {
		off_t waiting = count_waiting(step);

		if (waiting && transfer(step, waiting) > 0)
			moved = true;
	}
	return moved;
}

/* Moves the stream, a chunk at a time, until @final has reached the position @end. */
static void transfer_until(const struct transfer_step *final, off_t end)
{
	double last_progress = now();

	make_all_nonblocking();
	while (final->moved < end) {
		bool moved;

		chain->offered = MIN(end, final->moved + CHUNK);
		moved = transfer_waiting(final);
		await_progress(moved, &last_progress);
	}
}

static void store_byte(const struct endpoint *storage, off_t position, char byte)
{
	if (storage->bytes)
		storage->bytes[position] = byte;
	else
		must(pwrite(storage->ends[WRITE_END], &byte, 1, position), "pwrite");
}

/*
 * Fills the last pipe, and then changes a byte in the path's file or memory. The pipe's reader sees
 * that change only if the pipe refers to the same page.
 */
static bool later_write_shows(void)
{
	const struct transfer_step *step = last_step();
	const struct endpoint *storage = step->from;
	off_t position = step->moved;
	char first;

	while (!is_file(storage) && storage->kind != MEMORY)
		storage--;
	transfer_until(step - 1, position + PAGE);
	store_byte(storage, position, FOREIGN[0]);
	must(read(input_of(step), &first, 1), "read");
	store_byte(storage, position, stream[position]);
	return first == FOREIGN[0];
}

void measure_zero_copy(void)
{
	int sink = output_of(last_step());

	transfer_until(last_step(), ROUND_BYTES);
	if (chain->paths[0]->shares_pages)
		chain->result.by_reference = later_write_shows() ? 1 : 0;
	else
		chain->result.by_reference = (double)count_zero_copy_bytes(sink) / ROUND_BYTES;
}

/*
 * The sink takes only a chunk at a time, so the endpoints before it fill up. Each call then gathers
 * more pages than its output has room for, and must release the rest.
 */
void test_full_buffers(void)
{
	double last_progress = now();

	chain->offered = STREAM_SIZE;
	make_all_nonblocking();
	while (last_step()->moved < STREAM_SIZE) {
		bool drained = transfer(last_step(), CHUNK) > 0;
		bool refilled = transfer_waiting(last_step() - 1);

		await_progress(drained || refilled, &last_progress);
	}
}
