// SPDX-License-Identifier: GPL-2.0-only
/* repeat PATTERN: splice three copies of PATTERN to standard output, which must be a pipe. */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <yesdev.h>

int main(int argc, char *argv[])
{
	struct yesdev_config config = { .flags = YESDEV_PATTERN | YESDEV_LENGTH };
	ssize_t moved;
	int yes;

	if (argc != 2)
		errx(2, "usage: repeat PATTERN");
	config.pattern = (uintptr_t)argv[1];
	config.pattern_size = strlen(argv[1]);
	config.length = 3 * config.pattern_size;

	yes = open("/dev/yes", O_RDONLY);
	if (yes < 0)
		err(1, "cannot open /dev/yes");
	if (ioctl(yes, YESDEV_SET_CONFIG, &config) < 0)
		err(1, "cannot set the pattern");

	do {
		moved = splice(yes, NULL, STDOUT_FILENO, NULL, 1 << 20, 0);
		if (moved < 0)
			err(1, "cannot splice to standard output");
	} while (moved > 0);
	return 0;
}
