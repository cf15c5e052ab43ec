// SPDX-License-Identifier: GPL-2.0-only
/* How the trials feed and read. They wait for what the relay does, and not for a clock. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/cli.h"
#include "lib/io.h"
#include "lib/processes.h"
#include "trials.h"

#define LOOK_US		200
/* Of a proxy that we did not start, nothing can be seen but the bytes that it takes. */
#define BLIND_LOOK_US	10000
/* A relay that tries again without sleeping has surely tried, after this much CPU time. */
#define SPIN_SECONDS	0.02
#define OWN_PAUSE_US	150000
#define STOP_LOOKS	10000
#define SOCKET_SIP	(256 << 10)
#define HELD_PIPES	4
#define HELD_SLOTS	256

/* Until it has done all that it can. */
static void settle(const struct pumps *pumps)
{
	struct activity before, after = read_activity();
	double limit = after.cpu + SPIN_SECONDS;
	uint64_t fed;

	do {
		before = after;
		fed = pumps->input.moved;
		usleep(pumps->request->command[0] ? LOOK_US : BLIND_LOOK_US);
		after = read_activity();
	} while (!pumps->stopping && after.cpu < limit &&
		 (before.running || after.running || after.cpu != before.cpu ||
		  fed != pumps->input.moved));
}

static void stop_and_continue(const struct pumps *pumps)
{
	signal_descendants(getpid(), SIGSTOP, true);
	for (int looks = 0; looks < STOP_LOOKS && read_activity().unstopped; looks++)
		usleep(LOOK_US);
	signal_descendants(getpid(), SIGCONT, true);
	settle(pumps);
}

static bool has_unread_input(const struct pumps *pumps)
{
	int count = 0;

	ioctl(pumps->input.fd, count_slots(pumps->input.fd) ? FIONREAD : TIOCOUTQ, &count);
	return count;
}

/* Returns as write() does. Pieces differ in size, so that they split each kind of character. */
static ssize_t feed_some(struct pumps *pumps)
{
	uint64_t fed = pumps->input.moved;
	size_t piece = pumps->trial->piece, size = MIN(piece ? piece - fed % 3 / 2 : SPAN, SPAN);
	ssize_t written = write(pumps->input.fd, right_bytes(&pumps->checker, fed),
				MIN(size, pumps->length - fed));

	pumps->input.moved += MAX(written, 0);
	return written;
}

void preload(struct pumps *pumps)
{
	if (pumps->input.fd < 0)
		return;
	if (pumps->trial->piece) {
		feed_some(pumps);
		return;
	}
	fcntl(pumps->input.fd, F_SETFL, O_NONBLOCK);
	while (pumps->input.moved < pumps->length && feed_some(pumps) > 0)
		;
	fcntl(pumps->input.fd, F_SETFL, 0);
	if (pumps->input.moved == pumps->length) {
		close(pumps->input.fd);
		pumps->input.fd = -1;
	}
}

static void await_next_read(const struct pumps *pumps)
{
	while (has_unread_input(pumps) && !pumps->stopping)
		usleep(LOOK_US);
	settle(pumps);
	/* Here it must be inside that read, and not in a pause of its own. */
	if (pumps->trial->duty == MAY_GIVE_UP) {
		usleep(OWN_PAUSE_US);
		settle(pumps);
	}
	if (pumps->trial->stops)
		stop_and_continue(pumps);
}

int feed_trial(struct pumps *pumps)
{
	for (;;) {
		if (pumps->trial->piece && pumps->input.moved)
			await_next_read(pumps);
		if (pumps->input.moved == pumps->length || pumps->stopping)
			return 0;
		if (feed_some(pumps) < 0 && errno != EINTR)
			return errno;
	}
}

ssize_t read_slowly(struct pumps *pumps)
{
	size_t sip = count_slots(pumps->output.fd) ? getpagesize() : SOCKET_SIP;
	uint64_t end = pumps->checker.received + sip;
	ssize_t got;

	if (poll(&(struct pollfd){ pumps->output.fd, POLLIN, 0 }, 1, -1) < 0)
		return -1;
	settle(pumps);
	if (pumps->trial->stops)
		stop_and_continue(pumps);
	do
		got = check_some(&pumps->checker, pumps->output.fd, end - pumps->checker.received);
	while (got > 0 && pumps->sockets && pumps->checker.received < end);
	return got;
}

/* Returns the read end of a pipe that is full of the output, or has its end; and sets @got. */
static int hold(struct pumps *pumps, ssize_t *got)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		fail(errno, "cannot make a pipe");
	grow_pipe(ends[1], HELD_SLOTS);
	do {
		*got = splice(pumps->output.fd, NULL, ends[1], NULL, SPAN, 0);
		pumps->output.moved += MAX(*got, 0);
	} while (*got > 0 && poll(&(struct pollfd){ ends[1], POLLOUT, 0 }, 1, 0) > 0);
	close(ends[1]);
	return ends[0];
}

/* Or when our pipes hold no more, if the buffers are small. */
ssize_t read_at_the_end(struct pumps *pumps)
{
	int held[HELD_PIPES], count = 0;
	ssize_t got = 1;

	while (got > 0 && count < HELD_PIPES)
		held[count++] = hold(pumps, &got);
	for (int i = 0; i < count; i++) {
		while (check_some(&pumps->checker, held[i], UNKNOWN_LENGTH))
			;
		close(held[i]);
	}
	return !!got;
}

ssize_t leave_early(struct pumps *pumps)
{
	/* A relay that holds its input has no chance to notice. */
	if (pumps->input.moved < pumps->length / 2)
		check_some(&pumps->checker, pumps->output.fd, 1);
	close(pumps->output.fd);
	return 0;
}

void end_trial(struct pumps *pumps, struct command *command, struct result *result)
{
	end_command(command, SIGSTOP);
	if (command->interrupted)
		fail(0, "interrupted");
	if (pumps->trial->duty != MUST_END)
		return;
	*result = (struct result){ .status = result->status, .killed = result->killed,
				   .expected = UNKNOWN_LENGTH, .received = result->received };
	if (pumps->input.moved == pumps->length && result->received)
		result->killed = went_on;
}
