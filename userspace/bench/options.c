// SPDX-License-Identifier: GPL-2.0-only
/* Parsing yesbench's command line. */
#include <stddef.h>

#include "lib/cli.h"
#include "lib/size.h"
#include "options.h"

static const char help[] =
	"Usage: yesbench [OPTION]...\n"
	"   or: yesbench --compare OLD.json NEW.json\n"
	"Measure yesdev's yes beside other producers, with or without the module.\n"
	"\n"
	"  --peer NAME=PATH     measure another yes, or say where a known peer is\n"
	"  --pv PATH            a current pv, for the row pv-new\n"
	"  --rows PATTERN,...   measure these rows: '*', the default, is all but the\n"
	"                       sweeps, and '*/*/*' is the sweeps\n"
	"  --only NAME,...      measure these producers, not all\n"
	"  --repeats N          samples of each producer on each row (default 3)\n"
	"  --window MS          milliseconds in a sample (default 100)\n"
	"  --precision PERCENT  go on until the ratios are this certain\n"
	"  --json FILE          save the results\n"
	"  --compare OLD NEW    say what changed between two saved results\n"
	"  --list               name every row\n"
	"  --machine            describe this machine, and say if it is busy\n"
	"  --help, --version\n";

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
				fail(0, "too many peers");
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
				fail(0, "--compare takes two files, and goes with no other option");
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
