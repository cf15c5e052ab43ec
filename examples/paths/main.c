// SPDX-License-Identifier: GPL-2.0-only
/* paths FILE: send the device's stream down each path and into a sink, and save the map as JSON. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check/content.h"
#include "lib/cli.h"
#include "lib/device.h"
#include "lib/json.h"
#include "paths.h"

#define FORMAT_VERSION	1
#define HANG_SECONDS	20

enum outcome { INTACT, MISSING, FAILED };

struct finding {
	enum outcome outcome;
	char why[100];
	double share;
};

/* A path runs in a child, which shares this with us. */
static struct finding *finding;

ssize_t must(ssize_t result, const char *call)
{
	if (result >= 0)
		return result;
	snprintf(finding->why, sizeof(finding->why), "%s: %s", call, strerror(errno));
	_exit(FAILED);
}

void end_without(const char *why)
{
	snprintf(finding->why, sizeof(finding->why), "this kernel lacks %s", why);
	_exit(MISSING);
}

static noreturn void run_path(const struct path *path, int device, const int ends[2])
{
	alarm(HANG_SECONDS);
	close(ends[0]);
	path->move(device, ends[1]);
	if (path->passes_references)
		finding->share = path->passes_references();
	_exit(INTACT);
}

static void conclude(const struct path *path, int sink, int error, int status)
{
	long long arrived = lseek(sink, 0, SEEK_CUR);
	char *why = finding->why;

	finding->outcome = FAILED;
	if (error == EILSEQ)
		sprintf(why, "a wrong byte at offset %lld", arrived);
	else if (error)
		sprintf(why, "the sink: %.80s", strerror(error));
	else if (WIFSIGNALED(status))
		sprintf(why, "it hung or crashed, after %lld bytes", arrived);
	else if (!status && arrived != LENGTH)
		sprintf(why, "%lld bytes arrived, of %d", arrived, LENGTH);
	else
		finding->outcome = WEXITSTATUS(status);

	if (finding->outcome != INTACT)
		finding->share = NAN;
	else if (!path->passes_references)
		finding->share = (double)count_referenced(sink) / LENGTH;
}

static void try_path(const struct path *path, struct line pattern)
{
	int device = open_stream(pattern, (struct yesdev_config){ .flags = YESDEV_LENGTH,
								  .length = LENGTH });
	int sink = device < 0 ? -1 : ioctl(device, YESDEV_OPEN_SINK, 0), ends[2], error, status;
	ssize_t taken;
	pid_t pid;

	if (sink < 0 || pipe(ends))
		fail(errno, "cannot use %s", YESDEV_PATH);
	*finding = (struct finding){};
	pid = fork();
	if (pid < 0)
		fail(errno, "cannot start a process");
	if (!pid)
		run_path(path, device, ends);
	close(ends[1]);
	while ((taken = splice(ends[0], NULL, sink, NULL, LENGTH, 0)) > 0)
		;
	error = taken ? errno : 0;
	close(ends[0]);
	waitpid(pid, &status, 0);
	conclude(path, sink, error, status);
	close(sink);
	close(device);
}

static void report(struct json *json, const struct path *path)
{
	static const char *const outcomes[] = { "intact", "missing", "failed" };

	/* The share is rounded down, so that 100% is exact. */
	if (finding->outcome == INTACT)
		printf("%-22s intact, %3d%% by reference\n", path->name,
		       (int)(finding->share * 100));
	else
		printf("%-22s %s%s\n", path->name, finding->outcome == FAILED ? "FAILED: " : "",
		       finding->why);
	json->on_new_line = true;
	json_open(json, NULL, '{');
	json_text(json, "name", path->name);
	json_text(json, "outcome", outcomes[finding->outcome]);
	json_number(json, "by_reference", 6, finding->share);
	json_text(json, "why", *finding->why ? finding->why : NULL);
	json_close(json, '}');
}

int main(int argc, char *argv[])
{
	struct json json = { .file = argc == 2 ? fopen(argv[1], "w") : NULL };
	struct line pattern = make_letters(0).pattern;
	struct utsname names;
	bool failed = false;

	finding = mmap(NULL, sizeof(*finding), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		       -1, 0);
	if (!json.file || finding == MAP_FAILED)
		fail(errno, "give a file that can be written");
	uname(&names);
	printf("The zero-copy map of Linux %s\n", names.release);
	json_open(&json, NULL, '{');
	json_count(&json, "version", FORMAT_VERSION);
	json_text(&json, "kernel", names.release);
	json_open(&json, "paths", '[');
	for (const struct path *path = paths; path->name; path++) {
		try_path(path, pattern);
		report(&json, path);
		failed |= finding->outcome == FAILED;
	}
	json_close(&json, ']');
	json_close(&json, '}');
	if (fclose(json.file))
		fail(errno, "cannot write '%s'", argv[1]);
	return failed;
}
