// SPDX-License-Identifier: GPL-2.0-only
/* The table of rows, and choosing from it by the patterns of --rows. */
#include <errno.h>
#include <fnmatch.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/measure/jobs.h"
#include "bench/measure/neighbours.h"
#include "bench/measure/outputs.h"
#include "bench/measure/programs.h"
#include "bench/measure/readers.h"
#include "rows.h"

/*
 * A row lists its producers by name, or by these groups:
 *
 *   ours            our yes, with the module and without it
 *   rival           the fastest versions of GNU's and uutils' yes
 *   peer            older and slower ones
 *   named           any other that the user adds with --peer
 *   cat             "cat /dev/yes"
 *   stand-in        a built-in loop of vmsplice()
 *   classic         built-in loops of stdio, write() and writev()
 *   device-buffers  built-in loops that splice the device, with the row's size of buffer
 */
#define MAIN_PRODUCERS	"ours rival named"
#define ALL_PEERS	MAIN_PRODUCERS " peer"
#define ALL_PRODUCERS	ALL_PEERS " cat stand-in yesfeed-bytes"
#define COPY_LIMITS	" limit-copy limit-device"
/* People also give a real reader the device itself, or "cat /dev/yes". */
#define FOR_PROGRAMS	MAIN_PRODUCERS " cat /dev/yes"
#define HUGE_COUNT	"1000000000000000"
#define MAX_ROWS	256
/* The kernel rounds a pipe's size up to a page. */
#define ONE_PAGE	1

#define WORDS(...)	((const char *const[]){ __VA_ARGS__, NULL })
#define ROW(name_, sample_, cpus_, producers_, ...) \
	{ .name = name_, .sample = sample_, .cpus = cpus_, .producers = producers_, __VA_ARGS__ }
/* A row with this for its CPUs becomes two, NAME-1 and NAME-2. */
#define ONE_AND_TWO	(-1)
#define ON_1_AND_2(name, sample, ...)	ROW(name, sample, ONE_AND_TWO, __VA_ARGS__)

#define COPIER(name, limits, ...) \
	ON_1_AND_2("real-" name, sample_program, FOR_PROGRAMS " " limits, .family = COPYING, \
		   .words = WORDS(__VA_ARGS__))
#define SPLICER(name, sample, ...) \
	ON_1_AND_2("splice-" name, sample, FOR_PROGRAMS " stand-in", .family = SPLICING, \
		   .words = WORDS(__VA_ARGS__))
#define RELAY(name, ...) \
	ON_1_AND_2("relay-" name, sample_relay, "checked unchecked", .words = WORDS(__VA_ARGS__))
#define HEAD(name, bytes) \
	ON_1_AND_2("head-" name, sample_head, ALL_PEERS, .unit = "run", .head_bytes = bytes)
#define JOB(name, jobs_, amount_, ...) \
	ROW(name, sample_job, 0, NULL, .jobs = jobs_, .amount = amount_, __VA_ARGS__)

static const struct row plain_rows[] = {
	COPIER("head-c", "limit-file limit-zero", "head", "-c", HUGE_COUNT),
	/* head -n and grep would find no lines in zeros, so they get no limit-zero. */
	COPIER("head-n", "limit-file", "head", "-n", HUGE_COUNT),
	COPIER("wc-l", "limit-file limit-zero", "wc", "-l"),
	COPIER("dd-4K", "limit-zero", "dd", "bs=4K"),
	COPIER("dd-64K", "limit-zero", "dd", "bs=64K"),
	COPIER("dd-1M", "limit-zero", "dd", "bs=1M"),
	COPIER("cat", "limit-file limit-zero", "cat"),
	COPIER("cksum", "limit-file limit-zero", "cksum"),
	COPIER("grep-c", "limit-file", "grep", "-c", "y"),
	COPIER("tr", "limit-zero", "tr", "y", "n"),
	SPLICER("uu-cat", sample_filter, "uu-cat"),
	SPLICER("uu-wc-c", sample_wc, "uu-wc", "-c"),
	SPLICER("uu-head-c", sample_filter, "uu-head", "-c", HUGE_COUNT),
	SPLICER("uu-tee", sample_filter, "uu-tee"),
	SPLICER("gnu-cat", sample_filter, "cat-9.11"),
	SPLICER("pv", sample_pv, "pv"),
	ON_1_AND_2("discard", sample_discarding, ALL_PRODUCERS),
	ROW("beside-clients", sample_beside_clients, 1, "yesdev"),
	ROW("beside-bytes", sample_beside_pinned_pages, 1, "yesdev"),
	ROW("beside-paused", sample_beside_paused, 1, "yesdev"),
	ROW("copy-1", sample_copying, 1, ALL_PRODUCERS COPY_LIMITS " classic"),
	ROW("copy-2", sample_copying, 2, ALL_PRODUCERS COPY_LIMITS),
	ROW("verify-2", sample_verifying, 2, MAIN_PRODUCERS),
	ROW("vouch-2", sample_sink, 2, "yesdev rival named",
	    .remark = "the driver checks ours by address; the peers' bytes are read and compared"),
	ROW("pv", sample_pv, 2, MAIN_PRODUCERS),
	/* Given a size to stop at, pv asks for all of it at once, not for 128 KiB. */
	ROW("pv-sized", sample_pv, 2, MAIN_PRODUCERS, .pv_option = "-Ss1000T"),
	ROW("pv-new", sample_pv, 2, MAIN_PRODUCERS, .new_pv = true),
	ROW("file", sample_file, 2, ALL_PEERS),
	ROW("file-huge", sample_file, 2, ALL_PEERS, .huge_pages = true),
	ROW("socket", sample_socket, 2, ALL_PEERS),
	ROW("tcp", sample_tcp, 2, ALL_PEERS),
	ROW("file-1", sample_file, 1, ALL_PEERS),
	ROW("socket-1", sample_socket, 1, ALL_PEERS),
	ROW("tcp-1", sample_tcp, 1, ALL_PEERS),
	ON_1_AND_2("tcp-sndbuf-4K", sample_tcp, ALL_PEERS, .send_buffer = 4 * KIB),
	ON_1_AND_2("tcp-sndbuf-16K", sample_tcp, ALL_PEERS, .send_buffer = 16 * KIB),
	ON_1_AND_2("tcp-sndbuf-64K", sample_tcp, ALL_PEERS, .send_buffer = 64 * KIB),
	ON_1_AND_2("tcp-sndbuf-256K", sample_tcp, ALL_PEERS, .send_buffer = 256 * KIB),
	ON_1_AND_2("tcp-rcvbuf-16K", sample_tcp, ALL_PEERS, .receive_buffer = 16 * KIB),
	ON_1_AND_2("tcp-rcvbuf-64K", sample_tcp, ALL_PEERS, .receive_buffer = 64 * KIB),
	ON_1_AND_2("tcp-40K", sample_tcp, ALL_PEERS, .line_size = 40 * KIB),
	ON_1_AND_2("socket-sndbuf-16K", sample_socket, ALL_PEERS, .send_buffer = 16 * KIB),
	ON_1_AND_2("datagram", sample_datagram, ALL_PEERS),
	ON_1_AND_2("packet-pipe", sample_copying, ALL_PEERS, .packet_pipe = true),
	ON_1_AND_2("one-page-pipe", sample_copying, ALL_PEERS, .pipe_size = ONE_PAGE),
	ON_1_AND_2("one-page-fixed", sample_fixed_pipe, ALL_PEERS, .pipe_size = ONE_PAGE,
		   .fixed_pipe = true),
	ON_1_AND_2("terminal", sample_terminal, ALL_PEERS),
	ON_1_AND_2("append", sample_file, ALL_PEERS, .append = true),
	ON_1_AND_2("copy-40K", sample_copying, ALL_PEERS, .line_size = 40 * KIB),
	ON_1_AND_2("copy-128K", sample_copying, ALL_PEERS, .line_size = 128 * KIB),
	ROW("first-line", sample_head, 1, ALL_PEERS, .unit = "run"),
	ROW("first-line-2", sample_head, 2, ALL_PEERS, .unit = "run"),
	HEAD("2", 2),
	HEAD("64K", 64 * KIB),
	HEAD("256K", 256 * KIB),
	HEAD("1M", MIB),
	HEAD("4M", 4 * MIB),
	HEAD("16M", 16 * MIB),
	ROW("direct", sample_copying, 1, "/dev/yes /dev/zero memcpy"),
	ROW("line-2", sample_discarding, 2, MAIN_PRODUCERS, .line_size = 2),
	ROW("line-3", sample_discarding, 2, MAIN_PRODUCERS, .line_size = 3),
	ROW("line-13", sample_discarding, 2, MAIN_PRODUCERS, .line_size = 13),
	ROW("line-4097", sample_discarding, 2, MAIN_PRODUCERS, .line_size = 4097),
	ON_1_AND_2("long-40K", sample_discarding, MAIN_PRODUCERS, .line_size = 40 * KIB),
	ON_1_AND_2("long-128K", sample_discarding, MAIN_PRODUCERS, .line_size = 128 * KIB),
	ON_1_AND_2("exact", sample_exact, "yesfeed-bytes rival named", .amount = 1),
	RELAY("cat", "cat-9.11"),
	RELAY("pv", "pv", "-q"),
	RELAY("dd", "dd", "bs=128K", "status=none"),
	JOB("questions", question_jobs, 2000, .unit = "ask"),
	JOB("npm-init", npm_jobs, 1, .unit = "run", .needs = "npm"),
	JOB("pinentry", pinentry_jobs, 1, .unit = "run", .needs = "pinentry-curses"),
	JOB("flood", flood_jobs, 500, .unit = "MB", .by_cpu_time = true,
	    .remark = "the seconds are those of the program's own CPU time"),
	JOB("relay", relay_jobs, 1),
	JOB("tap", tap_jobs, 16, .needs = "pv"),
	JOB("storage-write", write_jobs, 1),
	JOB("storage-verify", verify_jobs, 1),
};

/* Each becomes a row NAME/READER/VALUE for both readers and all its values. */
static const struct sweep {
	struct row row;
	size_t field;		/* the offset in struct row of the member that varies */
	size_t values[16];
} sweeps[] = {
	{ ROW("write-size", NULL, 1, "write"), offsetof(struct row, chunk),
	  { 2, 16, 128, KIB, 4 * KIB, 16 * KIB, 64 * KIB, 256 * KIB, MIB, 16 * MIB, 256 * MIB } },
	{ ROW("buffer-size", NULL, 1, "device-buffers", .pipe_size = 256 * KIB),
	  offsetof(struct row, chunk), { 4 * KIB, 16 * KIB, 64 * KIB, 256 * KIB, MIB } },
	{ ROW("pipe-size", NULL, 1, "write device-buffers", .chunk = 128 * KIB),
	  offsetof(struct row, pipe_size), { 4 * KIB, 16 * KIB, 64 * KIB, 256 * KIB, MIB } },
	{ ROW("line-size", NULL, 1, MAIN_PRODUCERS), offsetof(struct row, line_size),
	  { 1, 13, 100, 1000, 4097, 20000, 65536, 131072 } },
	{ ROW("pipelines", NULL, 0, MAIN_PRODUCERS), offsetof(struct row, pipelines),
	  { 1, 2, 4, 8, MAX_PIPELINES } },
};

/* Stores @row at @next, as two rows if it is for ONE_AND_TWO CPUs. Returns the next free slot. */
static struct row *add_row(struct row *next, struct row row)
{
	if (row.cpus == ONE_AND_TWO) {
		const char *stem = row.name;

		for (row.cpus = 1; row.cpus <= 2; row.cpus++) {
			if (asprintf((char **)&row.name, "%s-%d", stem, row.cpus) < 0)
				fail(errno, "cannot name a row");
			next = add_row(next, row);
		}
		return next;
	}
	row.unit = row.unit ?: "GiB";
	row.pipelines = row.pipelines ?: 1;
	*next = row;
	return next + 1;
}

static struct row *add_sweep(struct row *next, const struct sweep *sweep, const char *reader,
			     void (*sample)(struct run *run))
{
	for (const size_t *value = sweep->values; *value; value++) {
		struct row row = sweep->row;
		char *name;

		if (asprintf(&name, "%s/%s/%zu", row.name, reader, *value) < 0)
			fail(errno, "cannot name a row");
		row.name = name;
		row.sample = sample;
		row.sweep_value = *value;
		memcpy((char *)&row + sweep->field, value, sizeof(*value));
		/* The device has no buffer smaller than a page. */
		if (!strstr(row.producers, "device-buffers") || *value >= (size_t)getpagesize())
			next = add_row(next, row);
	}
	return next;
}

/* Returns the rows that match any of the comma-separated @patterns, and then one with no name. */
struct row *choose_rows(const char *patterns)
{
	static struct row rows[MAX_ROWS];
	char *list = strdupa(patterns), *pattern;
	struct row *end = rows, *kept = rows;
	bool wanted[MAX_ROWS] = {};

	for (size_t i = 0; i < ARRAY_SIZE(plain_rows); i++)
		end = add_row(end, plain_rows[i]);
	for (size_t i = 0; i < ARRAY_SIZE(sweeps); i++) {
		end = add_sweep(end, &sweeps[i], "discard", sample_discarding);
		end = add_sweep(end, &sweeps[i], "copy", sample_copying);
	}

	while ((pattern = strsep(&list, ","))) {
		bool found = false;

		for (struct row *row = rows; row < end; row++) {
			if (!fnmatch(pattern, row->name, FNM_PATHNAME)) {
				wanted[row - rows] = true;
				found = true;
			}
		}
		if (!found)
			fail(0, "no row matches '%s'; --list shows them all", pattern);
	}
	for (struct row *row = rows; row < end; row++)
		if (wanted[row - rows])
			*kept++ = *row;
	kept->name = NULL;
	return rows;
}
