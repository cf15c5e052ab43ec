// SPDX-License-Identifier: GPL-2.0-only
/* yesfeed: configure a stream of /dev/yes from the shell, and hand it to a command. */
#include <errno.h>
#include <fcntl.h>

#include "feed.h"
#include "lib/cli.h"

static int open_device(const struct request *request)
{
	int device = open_stream(request->pattern, request->config);

	if (device < 0 && (errno == ENOENT || errno == ENODEV))
		fail(0, "no " YESDEV_PATH ": the module is not loaded (try 'modprobe yesdev')");
	if (device < 0 && errno == EPERM)
		fail(0, "patterns are turned off: the module's private_cache_size is 0");
	if (device < 0 && errno == EMSGSIZE)
		fail(0, "pattern too long: the limit is the module's private_cache_size");
	if (device < 0)
		fail(errno, "cannot open " YESDEV_PATH);

	/* A command may inherit the file, and should find it blocking. */
	fcntl(device, F_SETFL, 0);
	return device;
}

int main(int argc, char *argv[])
{
	struct request request;
	int device;

	failure_status = 125;
	request = parse_feed_options(argc, argv);
	device = open_device(&request);

	if (!request.command[0])
		feed_output(device);
	if (request.direct)
		execute(device, request.command);
	feed_command(device, request.command);
}
