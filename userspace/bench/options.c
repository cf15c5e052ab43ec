// SPDX-License-Identifier: GPL-2.0-only
/* Parsing yesbench's command line. */
#include <stddef.h>

#include "lib/cli.h"
#include "lib/size.h"
#include "options.h"

static const char help[] =
	"Usage: yesbench [OPTION]...\n"
	"   or: yesbench --compare OLD.json NEW.json\n"
	"Benchmark fastyes against other yes programs, with or without the module.\n"
	"Each row of the benchmark is one kind of reader or output. A producer is a\n"
	"program that writes to it, and a peer is a producer to compare fastyes with.\n"
	"\n"
	"  --peer NAME=PATH     add another yes as a peer, or give a known peer's path\n"
	"  --pv PATH            use this recent version of pv for the row pv-new\n"
	"  --rows PATTERN,...   measure the rows that match these shell patterns; the\n"
	"                       default, '*', matches all rows except the sweeps over\n"
	"                       sizes, and '*/*/*' matches the sweeps\n"
	"  --only NAME,...      measure only these producers; fastyes is named yesdev\n"
	"                       with the module, and yesdev-alone without it\n"
	"  --repeats N          take N samples of each producer on each row (default 3)\n"
	"  --window MS          time each sample for MS milliseconds (default 100)\n"
	"  --precision PERCENT  take more samples until the uncertainty of each ratio\n"
	"                       is at most PERCENT\n"
	"  --json FILE          also save the results in FILE, as JSON\n"
	"  --compare OLD NEW    report what changed between two files from --json\n"
	"  --list               list the names of the rows\n"
	"  --machine            describe this machine, and warn if it is busy\n"
	"  --help               show this help\n"
	"  --version            show the version\n"
	"\n"
	"Example: yesbench --rows 'real-wc-l-*' --repeats 8\n";

struct options parse_bench_options(int argc, char *argv[])
{
	static const struct option options[] = {
		{ "peer", required_argument, NULL, 'p' },
		{ "pv", required_argument, NULL, 'P' },
		{ "rows", required_argument, NULL, 'r' },
		{ "only", required_argument, NULL, 'o' },
		{ "repeats", required_argument, NULL, 'n' },
		{ "window", required_argument, NULL, 'w' },
		{ "precision", required_argument, NULL, 'u' },
		{ "json", required_argument, NULL, 'j' },
		{ "compare", required_argument, NULL, 'c' },
		{ "list", no_argument, NULL, 'l' },
		{ "machine", no_argument, NULL, 'm' },
		HELP_OPTION,
		VERSION_OPTION,
		{}
	};
	struct options parsed = { .settings = { .window = 0.1, .repeats = 3 }, .rows = "*" };
	struct settings *chosen = &parsed.settings;
	int peers = 0;

	for (;;) {
		int option = getopt_long(argc, argv, "", options, NULL);

		switch (option) {
		case -1:
			if (optind < argc)
				fail(0, "unexpected argument '%s'", argv[optind]);
			return parsed;
		case 'p':
			if (peers == MAX_PRODUCERS)
				fail(0, "too many --peer options: the limit is %d", MAX_PRODUCERS);
			parsed.peers[peers++] = optarg;
			break;
		case 'P':
			chosen->new_pv = optarg;
			break;
		case 'r':
			parsed.rows = optarg;
			break;
		case 'o':
			parsed.only = optarg;
			break;
		case 'n':
			chosen->repeats = parse_size("--repeats", optarg, 1, MAX_REPEATS);
			break;
		case 'w':
			chosen->window = parse_size("--window", optarg, 10, 60000) / 1000.0;
			break;
		case 'u':
			chosen->precision = parse_size("--precision", optarg, 1, 100) / 100.0;
			break;
		case 'j':
			parsed.json = optarg;
			break;
		case 'c':
			if (optind != argc - 1 || optind > 3)
				fail(0, "--compare takes two files, and no other options");
			parsed.old = optarg;
			parsed.new = argv[optind];
			return parsed;
		case 'l':
			parsed.list = true;
			return parsed;
		case 'm':
			parsed.machine = true;
			return parsed;
		default:
			end_with_option(option, "yesbench", help);
		}
	}
}
