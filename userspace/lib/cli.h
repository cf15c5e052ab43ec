/* SPDX-License-Identifier: GPL-2.0-only */
/* How the programs speak to their user, in the manner of coreutils. */
#ifndef CLI_H
#define CLI_H

#include <errno.h>
#include <getopt.h>
#include <stdbool.h>
#include <stdnoreturn.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#endif

/* Every failure below exits with this status, which is 1 unless the program sets it. */
extern int failure_status;

/* Report "PROGRAM: MESSAGE", then the text of @error unless that is 0. */
void complain(int error, const char *format, ...) __attribute__((format(printf, 2, 3)));
noreturn void give_up(void);
#define fail(...)	(complain(__VA_ARGS__), give_up())

/* Such an error is the caller's own failure. It says nothing about the file or the command. */
static inline bool is_out_of_resources(int error)
{
	return error == EMFILE || error == ENFILE || error == ENOMEM || error == ENOBUFS;
}

/* Returns @memory, from malloc() or the like, and fails if it is NULL. */
void *allocated(void *memory);

/* Fail with @message if any write to stdout did. */
void close_output(const char *message);
noreturn void print_and_exit(const char *text);
/* Fail unless standard output is open for writing. */
void check_output(void);

#define HELP_OPTION	{ "help", no_argument, NULL, 'h' }
#define VERSION_OPTION	{ "version", no_argument, NULL, 'v' }

/* Call this for those two options, and for any that getopt_long() has complained of. */
noreturn void end_with_option(int option, const char *name, const char *help);

#endif
