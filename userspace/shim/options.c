// SPDX-License-Identifier: GPL-2.0-only
/* Parses the command line of yes, which accepts the same options as GNU yes. */
#include <getopt.h>

#include "lib/cli.h"
#include "shim.h"

static const char help[] =
	"Usage: yes [STRING]...\n"
	"Print a line repeatedly, until killed. The line is the STRINGs, separated by\n"
	"spaces, or 'y' if there are none. This is yesdev's yes, also named fastyes.\n"
	"\n"
	"      --help     show this help\n"
	"      --version  show the version\n";

struct line parse_yes_options(int argc, char *argv[])
{
	static const struct option options[] = { HELP_OPTION, VERSION_OPTION, {} };
	int option = getopt_long(argc, argv, "", options, NULL);

	if (option != -1)
		end_with_option(option, "yes", help);
	return join_words(argv + optind);
}
