// SPDX-License-Identifier: GPL-2.0-only
/* Who is measured, where each is found, and how it is started. */
#include <errno.h>
#include <libgen.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"
#include "yesdev.h"

#define FROM_DEBIAN	"it is in Debian 12's coreutils"
#define FROM_CONDA	"micromamba create -p DIR -c conda-forge coreutils=9.11"
#define FROM_CARGO	"cargo install uu_yes --version 0.12.0 --root DIR"

struct producer producers[MAX_PRODUCERS + 1] = {
	{ .name = "yesdev", .kind = OURS, .needs_device = true },
	{ .name = "yesdev-alone", .kind = OURS_ALONE },
	{ .name = "yesfeed-bytes", .kind = FEED },
	{ .name = "gnu-9.11", .kind = RIVAL, .advice = FROM_CONDA },
	{ .name = "uutils", .kind = RIVAL, .advice = FROM_CARGO },
	{ .name = "gnu-9.1", .kind = PEER, .advice = FROM_DEBIAN },
	{ .name = "busybox", .kind = PEER, .advice = "it is in most distributions" },
	{ .name = "cat-9.11", .kind = CAT, .advice = FROM_CONDA, .needs_device = true },
	{ .name = "cat-9.1", .kind = CAT, .advice = FROM_DEBIAN, .needs_device = true },
};

/* For the rows that use it as a relay, whatever --only drops. */
static const char *cat_path;

/* The end of the list if there is none of that name. */
static struct producer *look_up(const char *name)
{
	struct producer *producer = producers;

	while (producer->name && strcmp(producer->name, name))
		producer++;
	return producer;
}

/* Adds a peer if there is none of that name. */
static struct producer *producer_named(const char *name)
{
	struct producer *producer = look_up(name);

	if (producer == producers + MAX_PRODUCERS)
		fail(0, "too many peers: there is room for %d producers in all", MAX_PRODUCERS);
	if (!producer->name)
		*producer = (struct producer){ .name = strdup(name), .kind = PEER };
	return producer;
}

static bool is_listed(const struct producer *list, const char *name)
{
	while (list->name && strcmp(list->name, name))
		list++;
	return list->name;
}

void add_peer(char *name_and_path)
{
	char *path = strchr(name_and_path, '=');
	struct producer *peer;
	bool known;

	if (!path || path == name_and_path)
		fail(0, "--peer takes NAME=PATH, not '%s'", name_and_path);
	*path++ = '\0';
	if (access(path, X_OK))
		fail(errno, "cannot run peer '%s': %s", name_and_path, path);
	if (is_listed(builtins, name_and_path) || is_listed(scripts, name_and_path))
		fail(0, "'%s' is built in; give the peer another name", name_and_path);
	known = look_up(name_and_path)->name;
	peer = producer_named(name_and_path);
	peer->path = path;
	peer->kind |= known ? 0 : NAMED;
}

/* Enter the @program on PATH under the name that its version gives, unless that is taken. */
static void find_installed(const char *program, const char *option)
{
	bool is_cat = !strcmp(program, "cat");
	char version[VERSION_SIZE], name[VERSION_SIZE + 4];
	struct producer *producer;

	read_version(program, option, version);
	if (strstr(version, "(GNU coreutils) "))
		snprintf(name, sizeof(name), "%s-%s", is_cat ? "cat" : "gnu",
			 strrchr(version, ' ') + 1);
	else if (strstr(version, "yes (uutils ") || strstr(version, "BusyBox"))
		snprintf(name, sizeof(name), "%s", *version == 'y' ? "uutils" : "busybox");
	else
		return;

	producer = producer_named(name);
	if (producer->path)
		return;
	producer->path = program;
	if (is_cat) {
		producer->kind = CAT;
		producer->needs_device = true;
	}
}

/* Our program of that @name, which is beside this one. */
char *find_ours(const char *name)
{
	char *self = realpath("/proc/self/exe", NULL), *path;

	if (!self || asprintf(&path, "%s/%s", dirname(self), name) < 0)
		fail(errno, "cannot find this program's folder");
	free(self);
	return path;
}

/* It is fastyes once installed, and yes in the build tree. */
const char *find_our_yes(void)
{
	const char *installed = find_ours("fastyes");

	return access(installed, X_OK) ? find_ours("yes") : installed;
}

static void add_script(const struct producer *script)
{
	struct producer *producer = producer_named(script->name);

	*producer = *script;
	producer->path = script->path ?: find_ours(script->name);
	read_version(producer->path, strcmp(script->name, "expect") ? "--version" : "-v",
		     producer->version);
	if (!*producer->version)
		producer->missing = "a program that it runs is not installed";
}

/* Whether it gives a byte at all. One that then goes wrong fails the run. */
static bool can_start(const struct producer *producer)
{
	struct trial trial = { .row = &(struct row){}, .producer = producer };
	struct pollfd output = { .events = POLLIN };
	int ends[2];
	pid_t pid;

	make_pipe(ends);
	pid = start_producer(&trial, ends[1]);
	close(ends[1]);
	output.fd = ends[0];
	poll(&output, 1, START_SECONDS * 1000);
	stop_child(pid);
	close(ends[0]);
	return output.revents & POLLIN;
}

static const char *find_hindrance(const struct producer *producer)
{
	if (producer->needs_device && access(YESDEV_PATH, R_OK))
		return "the yesdev module is not loaded";
	if (producer->kind == OURS_ALONE && !succeeds_in_a_child(hide_device))
		return "the device cannot be hidden from it; try as root";
	if (producer->kind & (PEERS | CAT | STAND_IN) && !can_start(producer))
		return "it prints nothing here";
	return NULL;
}

void find_producers(void)
{
	const char *ours = find_our_yes();
	struct producer *producer;

	find_installed("yes", "--version");
	find_installed("cat", "--version");
	find_installed("busybox", "--help");
	for (producer = producers; producer->name; producer++) {
		if (producer->kind & (OURS | OURS_ALONE) && !producer->path)
			producer->path = ours;
		if (producer->kind == FEED && !producer->path)
			producer->path = find_ours("yesfeed");
		if (!producer->path)
			producer->missing = "not found";
		else
			read_version(producer->path,
				     strcmp(producer->name, "busybox") ? "--version" : "--help",
				     producer->version);
	}

	cat_path = look_up("cat-9.11")->path;
	for (const struct producer *builtin = builtins; builtin->name; builtin++)
		*producer_named(builtin->name) = *builtin;
	for (const struct producer *script = scripts; script->name; script++)
		add_script(script);
	for (producer = producers; producer->name; producer++)
		producer->missing = producer->missing ?: find_hindrance(producer);
}

/* NULL if it is the peer cat-9.11, and that is missing. */
const char *find_relay(const struct row *row)
{
	return strcmp(row->relay[0], "cat-9.11") ? row->relay[0] : cat_path;
}

/* Drop all but those with the comma-separated @names. */
void keep_producers(const char *names)
{
	char *list = strdupa(names), *name;
	struct producer *kept = producers;
	bool wanted[MAX_PRODUCERS] = {};

	while ((name = strsep(&list, ","))) {
		if (!look_up(name)->name)
			fail(0, "no producer is named '%s'", name);
		wanted[look_up(name) - producers] = true;
	}
	for (int i = 0; producers[i].name; i++)
		if (wanted[i])
			*kept++ = producers[i];
	kept->name = NULL;
}

static pid_t start_builtin(const struct trial *trial, int output)
{
	pid_t pid = fork_child();

	if (pid)
		return pid;
	dup2(output, STDOUT_FILENO);
	/* Or it would keep the buffering that suited this program's own output. */
	setvbuf(stdout, allocate(BUFSIZ), _IOFBF, BUFSIZ);
	trial->producer->builtin(trial->row);
	fail(errno, "%s", trial->producer->name);
}

pid_t start_producer(const struct trial *trial, int output)
{
	const struct producer *producer = trial->producer;
	/* A program of many tools picks one by the name that it is given. */
	const char *argv[3] = { "yes" };
	int cpus = trial->row->cpus;
	pid_t pid;

	if (producer->kind == CAT) {
		argv[0] = "cat";
		argv[1] = YESDEV_PATH;
	} else if (producer->kind == FEED) {
		argv[1] = "--bytes=4E";
	} else if (trial->row->line_size) {
		argv[1] = strndup(trial->line.bytes, trial->line.size - 1);
	}

	/* The child inherits the second CPU, and the reader goes back to the first. */
	if (cpus == 2)
		pin(1, 1);
	pid = producer->builtin ? start_builtin(trial, output) :
				  spawn(producer->path, argv, -1, output, -1);
	if (cpus == 2)
		pin(0, 1);
	return pid;
}
