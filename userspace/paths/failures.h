/* SPDX-License-Identifier: GPL-2.0-only */
/* Ending a round early, with a message and the system calls that led to it. */
#ifndef FAILURES_H
#define FAILURES_H

#include "chain.h"

const char *name_endpoint(const struct endpoint *endpoint);
/* Appends the latest relevant call of each step to the round's message. */
void describe_all_steps(void);

/*
 * These record the round's result, and exit its process. The first shows the last call of @step, or
 * that of every step if @step is NULL.
 */
noreturn void fail_round(const struct transfer_step *step, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Shows each call that carried the byte at @position. */
noreturn void fail_at_byte(off_t position, const char *what);
/* Blames the endpoint nearest to the sink that still holds bytes. */
noreturn void fail_as_stuck(void);
noreturn void skip_round(const char *missing_feature);

/* Returns @result, which is that of @call. A negative one fails the round, with errno's text. */
ssize_t must(ssize_t result, const char *call);
/*
 * Does the same for a call that only prepares a test, and whose failure is no fault in a pipe or a
 * splice. The run then ends with "cannot @purpose", and with no verdict.
 */
ssize_t set_up(ssize_t result, const char *purpose);
/* Fails the round unless @error, which @call returned, is 0. */
void check_error(int error, const char *call);

#endif
