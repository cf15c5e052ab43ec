// SPDX-License-Identifier: GPL-2.0-only
/*
 * mangler splice|copy drop|repeat|swap|flip OFFSET SIZE GAP OTHER: a relay with one fault, in the
 * SIZE bytes at OFFSET. A swap exchanges them with the OTHER bytes that begin GAP bytes after them.
 *
 * mangler sizes: a correct relay, which exits with 1 if the size of a pipe buffer that it receives
 * is a multiple of the stream's period.
 */
#include "support.h"

#define PERIOD	65521

static bool copying;

static ssize_t move_once(int from, int to, size_t size)
{
	static char bytes[64 * KIB];
	ssize_t got;

	if (!copying)
		return must(splice(from, NULL, to, NULL, MIN(size, MIB), 0));
	got = must(read(from, bytes, MIN(size, sizeof(bytes))));
	return must(write(to, bytes, got));
}

/* Moves @size bytes, or fewer if the input ends. */
static void move(int from, int to, size_t size)
{
	while (size) {
		ssize_t moved = move_once(from, to, size);

		if (!moved)
			break;
		size -= moved;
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

/* A pipe with one slot takes one buffer at a time, so each splice() returns a buffer's size. */
static int check_sizes(void)
{
	int one_slot[2];

	make_pipe(one_slot, PAGE);
	for (;;) {
		ssize_t size = must(splice(STDIN_FILENO, NULL, one_slot[1], NULL, MIB, 0));

		if (!size)
			return 0;
		if (size % PERIOD == 0)
			return 1;
		move(one_slot[0], STDOUT_FILENO, size);
	}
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
