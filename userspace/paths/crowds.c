// SPDX-License-Identifier: GPL-2.0-only
/* The wake-ups that one stream never needs: of a second sleeper, and of a writer left alone. */
#include <errno.h>
#include <unistd.h>

#include "calls.h"
#include "faults.h"
#include "lib/clock.h"
#include "lib/io.h"
#include "lib/thread.h"
#include "places.h"
#include "rounds.h"

static atomic_int awake;
static char bytes[2 * PAGE];

static void *read_a_byte(void *data)
{
	const struct leg *leg = data;

	awake += read(leg->to->ends[0], &(char){ 0 }, 1) == 1;
	return NULL;
}

static void *write_a_page(void *data)
{
	const struct leg *leg = data;

	awake += write(leg->to->ends[1], stream, PAGE) == PAGE;
	return NULL;
}

static void *make_own_call(void *leg)
{
	if (try_call(leg, PAGE) != -EPIPE)
		fault(leg, "a wrong result: the pipe has no reader");
	awake++;
	return NULL;
}

static void put_to_sleep(void *(*sleeper)(void *), struct leg *leg, int count)
{
	awake = 0;
	while (count--)
		start_thread(sleeper, leg);
	usleep(SETTLE_US);
}

static void await_waking(int count, const char *who)
{
	for (double limit = now() + STUCK_SECONDS; awake < count; usleep(SETTLE_US))
		if (now() > limit)
			fault(NULL, "a lost wake-up: %s", who);
}

void wake_crowds(void)
{
	struct leg *leg = last_leg() - 1;
	const int *ends = leg->to->ends;

	put_to_sleep(read_a_byte, leg, 2);
	must(write(ends[1], stream, 2), "write");
	await_waking(2, "a write() of 2 bytes did not reach two readers, each in a read() of 1");

	for (size_t slots = count_slots(ends[1]); slots; slots--)
		write_a_page(leg);
	put_to_sleep(write_a_page, leg, 2);
	must(read(ends[0], bytes, sizeof(bytes)), "read");
	await_waking(2, "a read() of two pages did not reach two writers of one page each");

	chain->offered = PAGE;
	for (struct leg *earlier = chain->legs; earlier < leg; earlier++)
		while (count_waiting(earlier))
			take_step(earlier, count_waiting(earlier));
	put_to_sleep(make_own_call, leg, 1);
	close_end(leg->to, 0);
	await_waking(1, "a writer slept on when its reader closed");
}
