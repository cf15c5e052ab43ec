/* SPDX-License-Identifier: GPL-2.0-only */
/* How the programs speak to their user, in the manner of coreutils. */
#ifndef CLI_H
#define CLI_H

#include <stdnoreturn.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

/* The exit status of every failure below; 1 unless the program sets it. */
extern int failure_status;

/* Report "PROGRAM: MESSAGE", then the text of @error unless that is 0. */
noreturn void fail(int error, const char *format, ...) __attribute__((format(printf, 2, 3)));
noreturn void fail_usage(void);
noreturn void print_and_exit(const char *text);

#endif
