// SPDX-License-Identifier: GPL-2.0-only
/* --emit: writing the stream to standard output, for a later --verify. */
#include <errno.h>
#include <unistd.h>

#include "check/request.h"
#include "check/transfer/pace.h"
#include "lib/cli.h"

void emit_stream(const struct check_request *request)
{
	struct transfer *transfer = open_transfer(request->content, request->length,
						  (struct pace){}, false);
	int error;

	transfer->input.fd = STDOUT_FILENO;
	error = feed_at_full_speed(transfer);
	if (error)
		fail(error, "standard output");
	/* A buffered write reports a disk's error only here. Pipes and terminals give EINVAL. */
	if (fsync(STDOUT_FILENO) && errno != EINVAL)
		fail(errno, "standard output");
}
