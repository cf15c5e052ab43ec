// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"

int failure_status = EXIT_FAILURE;

/* musl has no error(), and err() would shorten the name that getopt prints whole. */
void complain(int error, const char *format, ...)
{
	va_list arguments;

	fprintf(stderr, "%s: ", program_invocation_name);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fprintf(stderr, "%s%s\n", error ? ": " : "", error ? strerror(error) : "");
}

void give_up(void)
{
	exit(failure_status);
}

void *allocated(void *memory)
{
	if (!memory)
		fail(0, "out of memory");
	return memory;
}

/* fclose() forgets a write that failed earlier, and musl writes the first line at once. */
void close_output(const char *message)
{
	if (ferror(stdout) || fclose(stdout))
		fail(errno, "%s", message);
}

void print_and_exit(const char *text)
{
	fputs(text, stdout);
	close_output("write error");
	exit(EXIT_SUCCESS);
}

/* If it were closed, a file of ours would take its number. And vmsplice() would read from it. */
void check_output(void)
{
	int flags = fcntl(STDOUT_FILENO, F_GETFL);

	if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
		fail(EBADF, "standard output");
}

void end_with_option(int option, const char *name, const char *help)
{
	if (option == 'h')
		print_and_exit(help);
	if (option == 'v') {
		fputs(name, stdout);
		print_and_exit(" (yesdev) " YESDEV_VERSION "\n");
	}
	fprintf(stderr, "Try '%s --help' for more information.\n", program_invocation_name);
	give_up();
}
