// SPDX-License-Identifier: GPL-2.0-only
/* yesfeed: give a command its input through a pipe, or answer its questions on a terminal. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "feed.h"
#include "lib/cli.h"
#include "lib/command.h"

static int open_directly(const struct request *request)
{
	int device = open_stream(request->pattern, request->config);

	if (device < 0 && (errno == ENOENT || errno == ENODEV))
		fail(0, "--direct needs " YESDEV_PATH ": load the module with 'modprobe yesdev'");
	if (device < 0 && errno == EPERM)
		fail(0, "patterns are turned off: the module's private_cache_size is 0");
	if (device < 0 && errno == EMSGSIZE)
		fail(0, "pattern too long: the limit is the module's private_cache_size");
	if (device < 0 && errno == E2BIG)
		fail(0, "--error needs a newer module than the one that is loaded");
	if (device < 0 && errno == EDQUOT)
		fail(0, "your patterns have reached the module's user_hard_mib limit: %s",
		     "close some files or pipes");
	if (device < 0)
		fail(errno, "cannot open " YESDEV_PATH);

	/* open_stream() sets O_NONBLOCK, but a command expects its standard input to block. */
	if (fcntl(device, F_SETFL, 0))
		fail(errno, "cannot set the flags of " YESDEV_PATH);
	return device;
}

static bool file_exists(const char *path)
{
	struct stat file;

	return !lstat(path, &file);
}

static bool is_same_file(const char *path, const char *other)
{
	struct stat first, second;

	return !lstat(path, &first) && !lstat(other, &second) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

int main(int argc, char *argv[])
{
	static struct stream stream;
	struct request request;
	int device, error;

	failure_status = OWN_FAILURE;
	request = parse_feed_options(argc, argv);
	if (request.direct)
		execute(request.command, open_directly(&request), -1, -1);
	if (request.tty || !request.command[0])
		check_output();
	if (request.tty) {
		request.answers.files = (struct files){ .exists = file_exists,
							.is_same = is_same_file,
							.arguments = request.command + 1 };
		find_named_files(&request.answers.rules, &request.answers.files);
		answer_command(&request);
	}

	stream.line = request.pattern;
	stream.length = request.config.flags & YESDEV_LENGTH ? request.config.length : ENDLESS;
	if (request.config.flags & YESDEV_BUFFER) {
		device = open_stream(request.pattern, request.config);
		stream.device = &device;
		stream.max_call_bytes = YESDEV_SHARED_CACHE_MAX;
	}
	if (request.command[0])
		feed_command(&stream, request.command);
	stream.output = STDOUT_FILENO;
	error = stream_write(&stream);
	if (error)
		fail(error, "standard output");
	return 0;
}
