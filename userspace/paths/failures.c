// SPDX-License-Identifier: GPL-2.0-only
/* Ending a round early, with a message and the system calls that led to it. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "failures.h"
#include "lib/cli.h"

static const char *const call_names[] = {
	[SPLICE] = "splice", [TEE] = "tee", [SENDFILE] = "sendfile", [VMSPLICE] = "vmsplice",
	[READ] = "read", [WRITE] = "write", [URING_SPLICE] = "IORING_OP_SPLICE",
	[URING_TEE] = "IORING_OP_TEE",
};

const char *name_endpoint(const struct endpoint *endpoint)
{
	static const char *const names[] = {
		[PIPE] = "pipe", [FIFO] = "FIFO", [UNIX] = "Unix socket", [LOOPBACK] = "TCP socket",
		[VETH] = "TCP socket", [KTLS] = "kTLS socket", [TMPFS] = "tmpfs file",
		[EXT4] = "ext4 file", [DEVICE] = "device", [MEMORY] = "memory", [SINK] = "sink",
	};

	return names[endpoint->kind];
}

/* Appends to the round's message. */
static __attribute__((format(printf, 1, 2))) void append(const char *format, ...)
{
	size_t used = strlen(chain->result.why);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(chain->result.why + used, sizeof(chain->result.why) - used, format, arguments);
	va_end(arguments);
}

static void describe_call(const struct transfer_step *step, const struct call_record *record)
{
	const char *from = record->call == WRITE ? "memory" : name_endpoint(step->from);

	if (record->state == NOT_MADE)
		return;
	append("\n    %s(%s to %s, %zu bytes", call_names[record->call], from,
	       name_endpoint(step->to), record->size);
	if (record->by_offset)
		append(", offset %jd", (intmax_t)record->position);
	if (record->flags & SPLICE_F_NONBLOCK)
		append(", SPLICE_F_NONBLOCK");
	if (record->state == RUNNING)
		append(") did not return");
	else if (record->result < 0)
		append(") = -1: %s", strerror(-record->result));
	else
		append(") = %zd", record->result);
	append(", at byte %jd", (intmax_t)record->position);
}

/* The last call that moved bytes says more than a later one that gave EAGAIN. */
static const struct call_record *find_relevant_call(const struct transfer_step *step)
{
	if (step->last.state == RUNNING || step->logged == 0)
		return &step->last;
	return &step->log[(step->logged - 1) % LOG_SIZE];
}

void describe_all_steps(void)
{
	for (const struct transfer_step *step = first_step(); step <= last_step(); step++)
		describe_call(step, find_relevant_call(step));
}

/* Only the first thread to get here writes the result. The others sleep until it exits. */
static void claim_result(enum outcome outcome)
{
	while (atomic_flag_test_and_set(&chain->ended))
		pause();
	chain->result.outcome = outcome;
}

void fail_round(const struct transfer_step *step, const char *format, ...)
{
	va_list arguments;

	claim_result(FAILED);
	va_start(arguments, format);
	vsnprintf(chain->result.why, sizeof(chain->result.why), format, arguments);
	va_end(arguments);
	if (step)
		describe_call(step, &step->last);
	else
		describe_all_steps();
	_exit(0);
}

static bool carried(const struct call_record *record, off_t position)
{
	return record->position <= position && position < record->position + record->result;
}

void fail_at_byte(off_t position, const char *what)
{
	claim_result(FAILED);
	append("%s, at offset %jd", what, (intmax_t)position);
	for (const struct transfer_step *step = first_step(); step < last_step(); step++) {
		for (size_t i = 0; i < MIN(step->logged, LOG_SIZE); i++) {
			if (carried(&step->log[i], position))
				describe_call(step, &step->log[i]);
		}
	}
	_exit(0);
}

void fail_as_stuck(void)
{
	const struct transfer_step *step = last_step();

	while (step > first_step() && count_waiting(step) <= 0)
		step--;
	fail_round(NULL, "stuck: %jd bytes stay in the %s, so a wake-up or those bytes were lost",
		   (intmax_t)count_waiting(step), name_endpoint(step->from));
}

void skip_round(const char *missing_feature)
{
	claim_result(MISSING);
	append("this kernel lacks %s", missing_feature);
	_exit(0);
}

void check_error(int error, const char *call)
{
	if (error)
		fail_round(NULL, "a wrong result: %s: %s", call, strerror(error));
}

ssize_t must(ssize_t result, const char *call)
{
	if (result < 0)
		fail_round(NULL, "a wrong result: %s: %s", call, strerror(errno));
	return result;
}

ssize_t set_up(ssize_t result, const char *purpose)
{
	if (result < 0)
		fail(errno, "cannot %s", purpose);
	return result;
}
