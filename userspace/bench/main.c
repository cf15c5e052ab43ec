// SPDX-License-Identifier: GPL-2.0-only
/* yesbench: measure our yes beside its peers, in one run. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "compare.h"
#include "machine.h"
#include "measure.h"
#include "process.h"
#include "producers.h"
#include "results.h"
#include "rows.h"
#include "table.h"

#define ALL_ROWS	"*,*/*/*"

struct settings settings;

static FILE *open_json(const char *path, const char *mode)
{
	FILE *file = fopen(path, mode);

	if (!file)
		fail(errno, "cannot write '%s'", path);
	return file;
}

static bool measure(struct row *rows)
{
	bool sound = true;
	int count = 0;

	while (rows[count].name)
		count++;
	for (int i = 0; i < count; i++) {
		if (fflush(stdout) || ferror(stdout))
			fail(errno, "write error");
		fprintf(stderr, "[%d/%d] ", i + 1, count);
		sound &= measure_row(&rows[i]);
		print_row(&rows[i]);
	}
	return sound;
}

int main(int argc, char *argv[])
{
	struct options options = parse_bench_options(argc, argv);
	struct row *rows;
	bool sound;

	if (options.list) {
		for (const struct row *row = choose_rows(ALL_ROWS); row->name; row++)
			puts(row->name);
		print_and_exit("");
	}
	if (options.old) {
		compare_results(options.old, options.new);
		print_and_exit("");
	}
	if (options.machine) {
		inspect_machine();
		print_machine();
		print_and_exit("");
	}

	settings = options.settings;
	for (char **peer = options.peers; *peer; peer++)
		add_peer(*peer);
	rows = choose_rows(options.rows);
	/* Learn of a bad path now, and keep earlier results until there are new ones. */
	if (options.json)
		fclose(open_json(options.json, "a"));

	inspect_machine();
	find_producers();
	if (options.only)
		keep_producers(options.only);
	print_machine();
	print_producers(rows);
	sound = measure(rows);
	print_summaries(rows);
	fflush(stdout);

	if (options.json) {
		FILE *file = open_json(options.json, "w");

		write_json(file, rows);
		if (ferror(file) || fclose(file))
			fail(errno, "cannot write '%s'", options.json);
	}
	if (!sound)
		fail(0, "a producer failed, or gave wrong bytes");
	print_and_exit("");
}
