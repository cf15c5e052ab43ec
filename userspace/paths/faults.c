// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "faults.h"

static const char *const calls[] = {
	[SPLICE] = "splice", [TEE] = "tee", [SENDFILE] = "sendfile", [VMSPLICE] = "vmsplice",
	[READ] = "read", [WRITE] = "write", [URING_SPLICE] = "IORING_OP_SPLICE",
	[URING_TEE] = "IORING_OP_TEE",
};

const char *name_place(const struct place *place)
{
	static const char *const names[] = {
		[PIPE] = "pipe", [FIFO] = "FIFO", [UNIX] = "Unix socket", [LOOPBACK] = "TCP socket",
		[VETH] = "TCP socket", [KTLS] = "kTLS socket", [TMPFS] = "tmpfs file",
		[EXT4] = "ext4 file", [DEVICE] = "device", [MEMORY] = "memory", [SINK] = "sink",
	};

	return names[place->kind];
}

static __attribute__((format(printf, 1, 2))) void add(const char *format, ...)
{
	char *why = chain->finding.why;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(why + strlen(why), sizeof(chain->finding.why) - strlen(why), format, arguments);
	va_end(arguments);
}

static void add_call(const struct leg *leg, const struct record *record)
{
	if (!record->state)
		return;
	add("\n    %s(%s to %s, %zu bytes", calls[record->call],
	    record->call == WRITE ? "memory" : name_place(leg->from), name_place(leg->to),
	    record->size);
	if (record->by_offset)
		add(", offset %jd", (intmax_t)record->position);
	add("%s)", record->flags & SPLICE_F_NONBLOCK ? ", SPLICE_F_NONBLOCK" : "");
	if (record->state == RUNNING)
		add(" did not return");
	else if (record->result < 0)
		add(" = -1: %s", strerror(-record->result));
	else
		add(" = %zd", record->result);
	add(", at byte %jd", (intmax_t)record->position);
}

void add_calls(const struct leg *leg)
{
	for (const struct leg *at = leg ?: chain->legs; at <= (leg ?: last_leg()); at++)
		add_call(at, leg || at->last.state == RUNNING || !at->logged ? &at->last :
			 &at->log[(at->logged - 1) % LOG_SIZE]);
}

/* The first thread to find something tells of it. */
static void begin_finding(enum outcome outcome)
{
	while (atomic_flag_test_and_set(&chain->ended))
		pause();
	chain->finding.outcome = outcome;
}

void fault(const struct leg *leg, const char *format, ...)
{
	va_list arguments;

	begin_finding(FAILED);
	va_start(arguments, format);
	vsnprintf(chain->finding.why, sizeof(chain->finding.why), format, arguments);
	va_end(arguments);
	add_calls(leg);
	_exit(0);
}

void fault_at(off_t position, const char *what)
{
	begin_finding(FAILED);
	add("%s, at offset %jd", what, (intmax_t)position);
	for (const struct leg *leg = chain->legs; leg < last_leg(); leg++)
		for (const struct record *at = leg->log; at < leg->log + MIN(leg->logged, LOG_SIZE);
		     at++)
			if (at->position <= position && position < at->position + at->result)
				add_call(leg, at);
	_exit(0);
}

void end_without(const char *what)
{
	begin_finding(MISSING);
	add("this kernel lacks %s", what);
	_exit(0);
}

ssize_t must(ssize_t result, const char *call)
{
	if (result < 0)
		fault(NULL, "a wrong result: %s: %s", call, strerror(errno));
	return result;
}
