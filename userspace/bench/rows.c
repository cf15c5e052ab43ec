// SPDX-License-Identifier: GPL-2.0-only
/* What is measured. */
#include <errno.h>
#include <fnmatch.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"

#define CONTENDERS	(OURS | OURS_ALONE | RIVAL | NAMED)
#define EVERYONE	(CONTENDERS | PEER | CAT | STAND_IN)
#define MAX_ROWS	256

#define ROW(name_, output_, cpus_, kinds_, ...) \
	{ .name = name_, .output = output_, .cpus = cpus_, .kinds = kinds_, __VA_ARGS__ }

#define RELAY_ROW(name, cpus, ...) \
	ROW(name, relay_reader, cpus, CHECK | PLAIN_ENDS, \
	    .relay = ((const char *const[]){ __VA_ARGS__, NULL }))

static const struct row plain_rows[] = {
	ROW("discard-1", discarding_reader, 1, EVERYONE | FEED),
	ROW("discard-2", discarding_reader, 2, EVERYONE | FEED),
	ROW("copy-1", copying_reader, 1, EVERYONE | FEED | COPY_LIMIT | CLASSIC),
	ROW("copy-2", copying_reader, 2, EVERYONE | FEED | COPY_LIMIT),
	ROW("verify-2", verifying_reader, 2, CONTENDERS),
	ROW("vouch-2", checking_reader, 2, OURS | RIVAL | NAMED,
	    .remark = "the driver vouches for ours untouched; the peers' are read and compared"),
	ROW("pv", pv_output, 2, CONTENDERS),
	/* Given a size to stop at, pv asks for all of it at once, not for 128 KiB. */
	ROW("pv-sized", pv_output, 2, CONTENDERS, .pv_option = "-Ss1000T"),
	ROW("pv-new", pv_output, 2, CONTENDERS, .new_pv = true),
	ROW("file", file_output, 2, CONTENDERS | PEER),
	ROW("file-huge", file_output, 2, CONTENDERS | PEER, .huge_pages = true),
	ROW("socket", socket_reader, 2, CONTENDERS | PEER),
	ROW("tcp", tcp_reader, 2, CONTENDERS | PEER),
	ROW("first-line", head_output, 1, CONTENDERS | PEER, .unit = "run"),
	ROW("first-line-2", head_output, 2, CONTENDERS | PEER, .unit = "run"),
	ROW("direct", direct_reader, 1, SOURCE),
	ROW("line-2", discarding_reader, 2, CONTENDERS, .line_size = 2),
	ROW("line-3", discarding_reader, 2, CONTENDERS, .line_size = 3),
	ROW("line-13", discarding_reader, 2, CONTENDERS, .line_size = 13),
	ROW("line-4097", discarding_reader, 2, CONTENDERS, .line_size = 4097),
	ROW("long-40K-1", discarding_reader, 1, CONTENDERS, .line_size = 40 * KIB),
	ROW("long-40K-2", discarding_reader, 2, CONTENDERS, .line_size = 40 * KIB),
	ROW("long-128K-1", discarding_reader, 1, CONTENDERS, .line_size = 128 * KIB),
	ROW("long-128K-2", discarding_reader, 2, CONTENDERS, .line_size = 128 * KIB),
	ROW("exact-1", exact_output, 1, FEED | RIVAL | NAMED, .amount = 1),
	ROW("exact-2", exact_output, 2, FEED | RIVAL | NAMED, .amount = 1),
	RELAY_ROW("relay-cat-1", 1, "cat-9.11"),
	RELAY_ROW("relay-cat-2", 2, "cat-9.11"),
	RELAY_ROW("relay-pv-1", 1, "pv", "-q"),
	RELAY_ROW("relay-pv-2", 2, "pv", "-q"),
	RELAY_ROW("relay-dd-1", 1, "dd", "bs=128K", "status=none"),
	RELAY_ROW("relay-dd-2", 2, "dd", "bs=128K", "status=none"),
	ROW("questions", script_output, 0, ANSWERER, .unit = "ask", .amount = 2000),
	ROW("relay", script_output, 0, RELAY, .amount = 1),
};

/* Each becomes real-NAME-1 and real-NAME-2. Zeros would spare head -n and grep their work. */
static const struct program {
	const char *name;
	enum kind limits;
	const char *words[4];
} programs[] = {
	{ "head-c", FILE_LIMIT | ZERO_LIMIT, { "head", "-c", "1000000000000000" } },
	{ "head-n", FILE_LIMIT, { "head", "-n", "1000000000000000" } },
	{ "wc-l", FILE_LIMIT | ZERO_LIMIT, { "wc", "-l" } },
	{ "dd-4K", ZERO_LIMIT, { "dd", "bs=4K" } },
	{ "dd-64K", ZERO_LIMIT, { "dd", "bs=64K" } },
	{ "dd-1M", ZERO_LIMIT, { "dd", "bs=1M" } },
	{ "cat", FILE_LIMIT | ZERO_LIMIT, { "cat" } },
	{ "cksum", FILE_LIMIT | ZERO_LIMIT, { "cksum" } },
	{ "grep-c", FILE_LIMIT, { "grep", "-c", "y" } },
	{ "tr", ZERO_LIMIT, { "tr", "y", "n" } },
};

/* Each becomes a row NAME/READER/VALUE for both readers and all its values. */
static const struct sweep {
	struct row row;
	size_t field;
	size_t values[16];
} sweeps[] = {
	{ ROW("write-size", NULL, 1, SIZED_WRITE), offsetof(struct row, chunk),
	  { 2, 16, 128, KIB, 4 * KIB, 16 * KIB, 64 * KIB, 256 * KIB, MIB, 16 * MIB, 256 * MIB } },
	{ ROW("buffer-size", NULL, 1, SIZED_DEVICE, .pipe_size = 256 * KIB),
	  offsetof(struct row, chunk), { 4 * KIB, 16 * KIB, 64 * KIB, 256 * KIB, MIB } },
	{ ROW("pipe-size", NULL, 1, SIZED_WRITE | SIZED_DEVICE, .chunk = 128 * KIB),
	  offsetof(struct row, pipe_size), { 4 * KIB, 16 * KIB, 64 * KIB, 256 * KIB, MIB } },
	{ ROW("line-size", NULL, 1, CONTENDERS), offsetof(struct row, line_size),
	  { 1, 13, 100, 1000, 4097, 20000, 65536, 131072 } },
	{ ROW("pipelines", NULL, 0, CONTENDERS), offsetof(struct row, pipelines),
	  { 1, 2, 4, 8, MAX_PIPELINES } },
};

static struct row *add_row(struct row *next, struct row row)
{
	row.unit = row.unit ?: "GiB";
	row.pipelines = row.pipelines ?: 1;
	*next = row;
	return next + 1;
}

static struct row *add_program(struct row *next, const struct program *program, int cpus)
{
	struct row row = ROW(NULL, program_output, cpus, CONTENDERS | program->limits,
			     .reader = program->words);

	if (asprintf((char **)&row.name, "real-%s-%d", program->name, cpus) < 0)
		fail(errno, "cannot name a row");
	return add_row(next, row);
}

static struct row *add_sweep(struct row *next, const struct sweep *sweep, bool copying)
{
	const char *reader = copying ? "copy" : "discard";

	for (const size_t *value = sweep->values; *value; value++) {
		struct row row = sweep->row;
		char *name;

		if (asprintf(&name, "%s/%s/%zu", row.name, reader, *value) < 0)
			fail(errno, "cannot name a row");
		row.name = name;
		row.output = copying ? copying_reader : discarding_reader;
		row.swept = *value;
		memcpy((char *)&row + sweep->field, value, sizeof(*value));
		/* The device has no buffer smaller than a page. */
		if (!(row.kinds & SIZED_DEVICE) || *value >= (size_t)getpagesize())
			next = add_row(next, row);
	}
	return next;
}

/* The rows that match any of the comma-separated @patterns, and then one with no name. */
struct row *choose_rows(const char *patterns)
{
	static struct row rows[MAX_ROWS];
	char *list = strdupa(patterns), *pattern;
	struct row *end = rows, *kept = rows;
	bool wanted[MAX_ROWS] = {};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(programs); i++)
		end = add_program(end, &programs[i / 2], 1 + i % 2);
	for (size_t i = 0; i < ARRAY_SIZE(plain_rows); i++)
		end = add_row(end, plain_rows[i]);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(sweeps); i++)
		end = add_sweep(end, &sweeps[i / 2], i % 2);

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
