// SPDX-License-Identifier: GPL-2.0-only
/* yesbench: measure our yes beside its peers, in one run. */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

#include "../size.h"
#include "bench.h"

#define ALL_ROWS	"*,*/*/*"

static const char help[] =
	"Usage: yesbench [OPTION]...\n"
	"Measure yesdev's yes beside other producers, with or without the module.\n"
	"\n"
	"  --peer NAME=PATH     measure another yes, or say where a known peer is\n"
	"  --rows PATTERN,...   measure these rows: '*', the default, is all but the\n"
	"                       sweeps, and '*/*/*' is the sweeps\n"
	"  --only NAME,...      measure these producers, not all\n"
	"  --repeats N          samples of each producer on each row (default 3)\n"
	"  --window MS          milliseconds in a sample (default 100)\n"
	"  --precision PERCENT  go on until the ratios in targets are this certain\n"
	"  --json FILE          save the results\n"
	"  --list               name every row\n"
	"  --machine            describe this machine, and say if it is busy\n"
	"  --help, --version\n";

struct settings settings = { .window = 0.1, .repeats = 3 };
static const char *row_patterns = "*", *producer_names, *json_path;

static void parse_options(int argc, char *argv[])
{
	static const struct option options[] = {
		{ "peer", required_argument, NULL, 'p' },
		{ "rows", required_argument, NULL, 'r' },
		{ "only", required_argument, NULL, 'o' },
		{ "repeats", required_argument, NULL, 'n' },
		{ "window", required_argument, NULL, 'w' },
		{ "precision", required_argument, NULL, 'u' },
		{ "json", required_argument, NULL, 'j' },
		{ "list", no_argument, NULL, 'l' },
		{ "machine", no_argument, NULL, 'm' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'v' },
		{}
	};

	for (;;) {
		switch (getopt_long(argc, argv, "", options, NULL)) {
		case -1:
			if (optind < argc)
				fail(0, "unexpected argument '%s'", argv[optind]);
			return;
		case 'p':
			add_peer(optarg);
			break;
		case 'r':
			row_patterns = optarg;
			break;
		case 'o':
			producer_names = optarg;
			break;
		case 'n':
			settings.repeats = parse_size("--repeats", optarg, 1, MAX_REPEATS);
			break;
		case 'w':
			settings.window = parse_size("--window", optarg, 10, 60000) / 1000.0;
			break;
		case 'u':
			settings.precision = parse_size("--precision", optarg, 1, 100) / 100.0;
			break;
		case 'j':
			json_path = optarg;
			break;
		case 'l':
			for (const struct row *row = choose_rows(ALL_ROWS); row->name; row++)
				puts(row->name);
			print_and_exit("");
		case 'm':
			inspect_machine();
			print_machine();
			print_and_exit("");
		case 'h':
			print_and_exit(help);
		case 'v':
			print_and_exit("yesbench (yesdev) " YESDEV_VERSION "\n");
		default:
			fail_usage();
		}
	}
}

static FILE *open_json(const char *mode)
{
	FILE *file = fopen(json_path, mode);

	if (!file)
		fail(errno, "cannot write '%s'", json_path);
	return file;
}

static bool measure(struct row *rows)
{
	bool sound = true;
	int count = 0;

	while (rows[count].name)
		count++;
	for (int i = 0; i < count; i++) {
		fflush(stdout);
		fprintf(stderr, "[%d/%d] ", i + 1, count);
		sound &= measure_row(&rows[i]);
		print_row(&rows[i]);
	}
	return sound;
}

int main(int argc, char *argv[])
{
	struct row *rows;
	bool sound;

	parse_options(argc, argv);
	rows = choose_rows(row_patterns);
	/* Learn of a bad path now, and keep earlier results until there are new ones. */
	if (json_path)
		fclose(open_json("a"));

	inspect_machine();
	find_producers();
	if (producer_names)
		keep_producers(producer_names);
	print_machine();
	print_producers(rows);
	sound = measure(rows);
	print_targets(rows);
	fflush(stdout);

	if (json_path) {
		FILE *file = open_json("w");

		write_json(file, rows);
		if (ferror(file) || fclose(file))
			fail(errno, "cannot write '%s'", json_path);
	}
	if (!sound)
		fail(0, "a producer failed, or gave wrong bytes");
	print_and_exit("");
}
