// SPDX-License-Identifier: GPL-2.0-only
/*
 * The table of producers: finding each on this machine, and deciding which rows it takes part in.
 */
#include <errno.h>
#include <libgen.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/produce/builtins.h"
#include "bench/produce/launch.h"
#include "bench/system/mounts.h"
#include "bench/system/process.h"
#include "machine.h"
#include "producers.h"

#define FROM_DEBIAN	"it is in Debian 12's coreutils"
#define FROM_CONDA	"micromamba create -p DIR -c conda-forge coreutils=9.11"
#define FROM_CARGO(tool) "cargo install uu_" tool " --version 0.12.0 --root DIR"

struct producer producers[MAX_PRODUCERS + 1] = {
	{ "yesdev", SUBJECT, "ours", start_yes, .program = "yes", .needs_device = true },
	{ "yesdev-alone", SUBJECT, "ours", start_yes, .program = "yes", .hides_device = true },
	{ "yesfeed-bytes", SUBJECT, NULL, start_yesfeed, .program = "yesfeed" },
	{ "gnu-9.11", PEER, "rival", start_yes, .install_hint = FROM_CONDA },
	{ "uutils", PEER, "rival", start_yes, .install_hint = FROM_CARGO("yes") },
	{ "gnu-9.1", PEER, "peer", start_yes, .install_hint = FROM_DEBIAN },
	{ "busybox", PEER, "peer", start_yes, .install_hint = "it is in most distributions",
	  .version_option = "--help" },
	{ "cat-9.11", SUBJECT, "cat", start_cat, .install_hint = FROM_CONDA, .needs_device = true },
	{ "cat-9.1", SUBJECT, "cat", start_cat, .install_hint = FROM_DEBIAN, .needs_device = true },
	/* These are readers, but they are in this table so that --peer can give their paths. */
	{ "uu-cat", EXTRA, .install_hint = FROM_CARGO("cat") },
	{ "uu-head", EXTRA, .install_hint = FROM_CARGO("head") },
	{ "uu-tee", EXTRA, .install_hint = FROM_CARGO("tee") },
	{ "uu-wc", EXTRA, .install_hint = FROM_CARGO("wc") },
};

/* Returns the end of the list if there is none of that name. */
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
		*producer = (struct producer){ allocated(strdup(name)), PEER, "peer",
					       .start = start_yes };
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
	*path = '\0';
	path++;
	if (access(path, X_OK))
		fail(errno, "cannot run peer '%s': %s", name_and_path, path);
	if (is_listed(builtins, name_and_path))
		fail(0, "'%s' is built in; give the peer another name", name_and_path);
	known = look_up(name_and_path)->name;
	peer = producer_named(name_and_path);
	peer->path = path;
	if (!known)
		peer->group = "named";
}

/* Adds the @program on PATH, under a name that its version gives, unless --peer has set that. */
static void find_installed(const char *program, const char *option)
{
	bool is_cat = !strcmp(program, "cat");
	char version[VERSION_SIZE], name[VERSION_SIZE + 4];
	struct producer *producer;

	read_version(program, option, version);
	if (strstr(version, "(GNU coreutils) "))
		snprintf(name, sizeof(name), "%s-%s", is_cat ? "cat" : "gnu",
			 strrchr(version, ' ') + 1);
	else if (strstr(version, "yes (uutils "))
		snprintf(name, sizeof(name), "uutils");
	else if (strstr(version, "BusyBox"))
		snprintf(name, sizeof(name), "busybox");
	else
		return;

	producer = producer_named(name);
	if (producer->path)
		return;
	producer->path = program;
	if (is_cat) {
		producer->role = SUBJECT;
		producer->group = "cat";
		producer->start = start_cat;
		producer->needs_device = true;
	}
}

/* Returns the path of one of our programs, which are in the same folder as yesbench. */
char *find_sibling(const char *name)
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
	const char *installed = find_sibling("fastyes");

	return access(installed, X_OK) ? find_sibling("yes") : installed;
}

/* A producer that prints nothing counts as missing. One that prints wrong bytes fails the run. */
static bool prints_anything(const struct producer *producer)
{
	struct run run = { .row = &(struct row){}, .producer = producer };
	struct pollfd output = { start_on_pipe(&run), POLLIN, 0 };

	if (poll(&output, 1, START_SECONDS * 1000) < 0)
		fail(errno, "cannot wait for %s", producer->name);
	stop_child(run.pid);
	close(output.fd);
	return output.revents & POLLIN;
}

/* Returns whether @word is among the space-separated words of @list. Either may be NULL. */
static bool has_word(const char *list, const char *word)
{
	if (!list || !word)
		return false;
	while (*list) {
		size_t size = strcspn(list, " ");

		if (size == strlen(word) && !strncmp(list, word, size))
			return true;
		list += size;
		list += strspn(list, " ");
	}
	return false;
}

static bool can_hide_device(const struct row *row)
{
	return hide_device();
}

/* Returns why the producer cannot run on this machine, or NULL. */
static const char *why_missing(const struct producer *producer)
{
	if (producer->install_hint && !producer->path)
		return "not found";
	if (producer->program && !*producer->version)
		return "a program that it runs is not installed";
	if (producer->needs_device && !machine.has_device)
		return "the yesdev module is not loaded";
	if (producer->hides_device && !succeeds_in_a_child(can_hide_device, NULL))
		return "the device cannot be hidden from it; try as root";
	if (has_word("rival peer named cat stand-in", producer->group) &&
	    !prints_anything(producer))
		return "it prints nothing here";
	return NULL;
}

/* A name that starts with "yes" is that of one of our programs. Others are left to PATH. */
static const char *find_default_path(const char *program)
{
	if (!strcmp(program, "yes"))
		return find_our_yes();
	if (!strncmp(program, "yes", strlen("yes")))
		return find_sibling(program);
	return program;
}

void find_producers(void)
{
	find_installed("yes", "--version");
	find_installed("cat", "--version");
	find_installed("busybox", "--help");
	for (const struct producer *builtin = builtins; builtin->name; builtin++)
		*producer_named(builtin->name) = *builtin;
	for (struct producer *producer = producers; producer->name; producer++) {
		if (!producer->path && producer->program)
			producer->path = find_default_path(producer->program);
		if (producer->path && producer->start != open_source)
			read_version(producer->path, producer->version_option ?: "--version",
				     producer->version);
		producer->missing = why_missing(producer);
	}
}

const char *find_program(const struct row *row)
{
	const struct producer *known = look_up(row->words[0]);

	return known->install_hint ? known->path : row->words[0];
}

/* Excludes all but the producers in the comma-separated @names. */
void keep_producers(const char *names)
{
	char *list = strdupa(names), *name;

	for (struct producer *producer = producers; producer->name; producer++)
		producer->excluded = true;
	while ((name = strsep(&list, ","))) {
		if (!look_up(name)->name)
			fail(0, "no producer is named '%s'", name);
		look_up(name)->excluded = false;
	}
}

bool takes_part(const struct producer *producer, const struct row *row)
{
	if (producer->excluded)
		return false;
	for (const struct job *job = row->jobs; job && job->producer; job++) {
		if (!strcmp(job->producer, producer->name))
			return true;
	}
	if (has_word(row->producers, producer->group))
		return true;
	/* The user chose this peer's name, which may equal that of a group by accident. */
	if (has_word("named", producer->group))
		return false;
	return has_word(row->producers, producer->name);
}
