// SPDX-License-Identifier: GPL-2.0-only
/* yesbench: measure our yes beside its peers, in one run. */
#include <getopt.h>

#include "bench.h"

static const char help[] =
	"Usage: yesbench [--peer NAME=PATH]...\n"
	"Measure yesdev's yes beside other producers.\n";

struct settings settings = { .window = 0.1, .repeats = 3 };

int main(int argc, char *argv[])
{
	static const struct option options[] = {
		{ "peer", required_argument, NULL, 'p' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	bool sound = true;
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option == 'p')
			add_peer(optarg);
		else if (option == 'h')
			print_and_exit(help);
		else
			fail_usage();
	}

	find_producers();
	print_producers();
	for (struct row *row = rows; row->name; row++) {
		if (row->cpus > count_cpus())
			continue;
		sound &= measure_row(row);
		print_row(row);
	}
	return !sound;
}
