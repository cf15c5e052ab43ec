// SPDX-License-Identifier: GPL-2.0-only
/*
 * yesbench measures our yes and its peers, in one run. row.h defines the terms.
 *
 * Each stage has a folder. plan/ inspects the machine, and chooses the rows and the producers.
 * produce/ starts a producer, and measure/ times it with the row's reader. analyse/ turns the
 * samples into estimates, and report/ prints, saves or compares them. system/ has the helpers for
 * processes, CPUs, memory and mounts.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "measure/rounds.h"
#include "plan/machine.h"
#include "plan/producers.h"
#include "plan/rows.h"
#include "report/compare.h"
#include "report/results.h"
#include "report/table.h"

#define ALL_ROWS	"*,*/*/*"

struct settings settings;

static FILE *open_json(const char *path, const char *mode)
{
	FILE *file = fopen(path, mode);

	if (!file)
		fail(errno, "cannot write '%s'", path);
	return file;
}

/* Returns false if a producer failed, or gave a wrong byte. */
static bool measure_rows(struct row *rows)
{
	bool all_passed = true;
	int count = 0;

	while (rows[count].name)
		count++;
	for (int i = 0; i < count; i++) {
		if (fflush(stdout) || ferror(stdout))
			fail(errno, "write error");
		fprintf(stderr, "[%d/%d] ", i + 1, count);
		if (!measure_row(&rows[i]))
			all_passed = false;
		print_row(&rows[i]);
	}
	return all_passed;
}

int main(int argc, char *argv[])
{
	struct options options = parse_bench_options(argc, argv);
	struct row *rows;
	bool all_passed;

	/* If it were ignored, the kernel would discard the status of a producer that failed. */
	if (signal(SIGCHLD, SIG_DFL) == SIG_ERR)
		fail(errno, "cannot reset SIGCHLD");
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
	/* Report a bad path before the long run. Append mode keeps any earlier results. */
	if (options.json && fclose(open_json(options.json, "a")))
		fail(errno, "cannot write '%s'", options.json);

	inspect_machine();
	find_producers();
	if (options.only)
		keep_producers(options.only);
	print_machine();
	print_producers(rows);
	all_passed = measure_rows(rows);
	print_summaries(rows);
	fflush(stdout);

	if (options.json) {
		FILE *file = open_json(options.json, "w");

		write_json(file, rows);
		if (ferror(file) || fclose(file))
			fail(errno, "cannot write '%s'", options.json);
	}
	if (!all_passed)
		fail(0, "a producer failed, or gave wrong bytes");
	print_and_exit("");
}
