// SPDX-License-Identifier: GPL-2.0-only
/*
 * mangler splice|copy drop|repeat|swap|flip OFFSET SIZE GAP OTHER: a relay with one fault, in the
 * SIZE bytes at OFFSET. A swap trades them for the OTHER bytes that begin GAP bytes after them.
 * mangler sizes: a sound relay, which fails if one of its buffers is whole periods.
 */
#include "support.h"

static bool copying;

static void move(int from, int to, size_t size)
{
	static char bytes[64 * KIB];

	for (ssize_t moved = 1; size && moved; size -= moved) {
		if (copying)
			moved = must(write(to, bytes, must(read(from, bytes,
								MIN(size, sizeof(bytes))))));
		else
			moved = must(splice(from, NULL, to, NULL, MIN(size, MIB), 0));
	}
}

/* Returns a pipe that holds the next @size bytes. */
static int hold(size_t size)
{
	int ends[2];

	make_pipe(ends, MIB);
	move(STDIN_FILENO, ends[1], size);
	return ends[0];
}

/* A pipe of one slot takes one buffer. */
static int check_sizes(void)
{
	ssize_t size;
	int one[2];

	make_pipe(one, PAGE);
	while ((size = must(splice(STDIN_FILENO, NULL, one[1], NULL, MIB, 0)))) {
		if (size % 65521 == 0)
			return 1;
		move(one[0], STDOUT_FILENO, size);
	}
	return 0;
}

int main(int argc, char *argv[])
{
	size_t size, gap, other;
	int held, second[2];
	char *bytes;

	if (argc == 2)
		return check_sizes();
	size = atol(argv[4]);
	gap = atol(argv[5]);
	other = atol(argv[6]);
	copying = !strcmp(argv[1], "copy");
	move(STDIN_FILENO, STDOUT_FILENO, atol(argv[3]));
	held = hold(size);
	if (!strcmp(argv[2], "repeat")) {
		make_pipe(second, MIB);
		must(tee(held, second[1], size, 0));
		move(held, STDOUT_FILENO, size);
		move(second[0], STDOUT_FILENO, size);
	} else if (!strcmp(argv[2], "swap")) {
		second[0] = hold(gap);
		move(STDIN_FILENO, STDOUT_FILENO, other);
		move(second[0], STDOUT_FILENO, gap);
		move(held, STDOUT_FILENO, size);
	} else if (!strcmp(argv[2], "flip")) {
		bytes = allocate(size);
		must(read(held, bytes, size));
		for (size_t i = 0; i < size; i++)
			bytes[i] ^= 0x80 >> i % 8;
		must(write(STDOUT_FILENO, bytes, size));
	}
	move(STDIN_FILENO, STDOUT_FILENO, SIZE_MAX);
	return 0;
}
