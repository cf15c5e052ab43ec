// SPDX-License-Identifier: GPL-2.0-only
/*
 * Parses the value of --error. musl has no strerrorname_np(), so this file has its own table of
 * the errors that I/O can return.
 */
#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "feed.h"
#include "lib/cli.h"
#include "lib/size.h"

/* The numbers above this are for the kernel's internal use. */
#define ERROR_MAX	511
#define NAMED(error)	{ #error, error }

static const struct {
	const char *name;
	int number;
} errors[] = {
	NAMED(EPERM), NAMED(ENOENT), NAMED(EINTR), NAMED(EIO), NAMED(ENXIO), NAMED(EBADF),
	NAMED(EAGAIN), NAMED(ENOMEM), NAMED(EACCES), NAMED(EFAULT), NAMED(EBUSY), NAMED(ENODEV),
	NAMED(EISDIR), NAMED(EINVAL), NAMED(EFBIG), NAMED(ENOSPC), NAMED(ESPIPE), NAMED(EROFS),
	NAMED(EPIPE), NAMED(ENODATA), NAMED(ENOLINK), NAMED(EPROTO), NAMED(EBADMSG),
	NAMED(EOVERFLOW), NAMED(EILSEQ), NAMED(ERESTART), NAMED(EOPNOTSUPP), NAMED(ENETDOWN),
	NAMED(ENETUNREACH), NAMED(ENETRESET), NAMED(ECONNABORTED), NAMED(ECONNRESET),
	NAMED(ENOBUFS), NAMED(ENOTCONN), NAMED(ETIMEDOUT), NAMED(ECONNREFUSED), NAMED(EHOSTDOWN),
	NAMED(EHOSTUNREACH), NAMED(ESTALE), NAMED(EUCLEAN), NAMED(EREMOTEIO), NAMED(EDQUOT),
	NAMED(ENOMEDIUM), NAMED(ECANCELED), NAMED(EHWPOISON),
};

int parse_error(const char *text)
{
	int error = 0;

	if (isdigit((unsigned char)*text))
		error = parse_size("--error", text, 1, ERROR_MAX);
	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		if (!strcasecmp(text, errors[i].name))
			error = errors[i].number;
	if (!error)
		fail(0, "--error does not recognise '%s': give a name such as EIO, or a number",
		     text);
	if (error == EAGAIN || error == EINTR || error == ERESTART || error == EOPNOTSUPP)
		fail(0, "--error cannot be %s, which means 'try again'", text);
	return error;
}
