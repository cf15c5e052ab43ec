// SPDX-License-Identifier: GPL-2.0-only
/* Reads an empty pipe many times, as an event loop does. docs/experiments.md counts its cost. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int main(void)
{
	int ends[2];
	char byte;

	if (pipe2(ends, O_NONBLOCK))
		return 1;
	for (int i = 0; i < 20000; i++) {
		if (read(ends[0], &byte, 1) != -1 || errno != EAGAIN)
			return 1;
	}
	return 0;
}
