// SPDX-License-Identifier: GPL-2.0-only
/* Who is measured, where each is found, and how it is started. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"

#define FROM_DEBIAN	"it is in Debian 12's coreutils"
#define FROM_CONDA	"micromamba create -p DIR -c conda-forge coreutils=9.11"
#define FROM_CARGO	"cargo install uu_yes --version 0.12.0 --root DIR"

struct producer producers[MAX_PRODUCERS + 1] = {
	{ .name = "yesdev", .kind = OURS },
	{ .name = "yesdev-alone", .kind = OURS_ALONE },
	{ .name = "gnu-9.11", .kind = RIVAL, .advice = FROM_CONDA },
	{ .name = "uutils", .kind = RIVAL, .advice = FROM_CARGO },
	{ .name = "gnu-9.1", .kind = PEER, .advice = FROM_DEBIAN },
};

/* Adds a peer if there is none of that name. */
static struct producer *producer_named(const char *name)
{
	struct producer *producer = producers;

	while (producer->name && strcmp(producer->name, name))
		producer++;
	if (producer == producers + MAX_PRODUCERS)
		fail(0, "too many peers: there is room for %d producers in all", MAX_PRODUCERS);
	if (!producer->name)
		*producer = (struct producer){ .name = strdup(name), .kind = PEER };
	return producer;
}

void add_peer(char *name_and_path)
{
	char *path = strchr(name_and_path, '=');

	if (!path || path == name_and_path)
		fail(0, "--peer takes NAME=PATH, not '%s'", name_and_path);
	*path++ = '\0';
	if (access(path, X_OK))
		fail(errno, "cannot run peer '%s': %s", name_and_path, path);
	producer_named(name_and_path)->path = path;
}

/* The first line that the program prints for @option; empty if it cannot run. */
static void read_version(const char *path, const char *option, char *version, size_t size)
{
	int ends[2];
	ssize_t got;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		fail(errno, "cannot make a pipe");
	pid = fork_child();
	if (!pid) {
		dup2(ends[1], STDOUT_FILENO);
		dup2(ends[1], STDERR_FILENO);
		alarm(5);
		execlp(path, path, option, NULL);
		_exit(1);
	}
	close(ends[1]);
	got = read(ends[0], version, size - 1);
	version[got > 0 ? got : 0] = '\0';
	version[strcspn(version, "\n")] = '\0';
	stop_child(pid);
	close(ends[0]);
}

/* Enter the @program on PATH as PREFIX-VERSION, unless the user named that peer. */
static void find_installed(const char *program, const char *prefix)
{
	char version[80], name[96];
	struct producer *producer;

	read_version(program, "--version", version, sizeof(version));
	if (!strstr(version, "(GNU coreutils) "))
		return;
	snprintf(name, sizeof(name), "%s-%s", prefix, strrchr(version, ' ') + 1);
	producer = producer_named(name);
	if (!producer->path)
		producer->path = program;
}

/* Our yes is beside this program in the build tree. */
static const char *find_ours(void)
{
	char *self = realpath("/proc/self/exe", NULL), *path;

	if (!self || asprintf(&path, "%s/yes", dirname(self)) < 0)
		fail(errno, "cannot find this program's folder");
	free(self);
	return path;
}

void find_producers(void)
{
	bool loaded = !access("/dev/yes", R_OK);
	const char *ours = find_ours();

	find_installed("yes", "gnu");
	for (struct producer *producer = producers; producer->name; producer++) {
		if (producer->kind & (OURS | OURS_ALONE) && !producer->path)
			producer->path = ours;
		if (producer->path)
			read_version(producer->path, "--version", producer->version,
				     sizeof(producer->version));
		if (producer->kind & OURS && !loaded)
			producer->missing = "the yesdev module is not loaded";
		else if (!producer->path)
			producer->missing = "not found";
	}
}

pid_t start_producer(const struct trial *trial, int output)
{
	const struct producer *producer = trial->producer;
	const char *argument = producer->argument;
	pid_t pid = fork_child();

	if (pid)
		return pid;

	pin(trial->row->cpus - 1, 1);
	if (producer->kind == OURS_ALONE)
		hide_device();
	if (trial->row->line_size)
		argument = strndup(trial->line.bytes, trial->line.size - 1);
	signal(SIGPIPE, SIG_DFL);
	dup2(output, STDOUT_FILENO);
	execlp(producer->path, producer->path, argument, NULL);
	fail(errno, "cannot run %s", producer->path);
}
