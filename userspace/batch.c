// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "batch.h"
#include "yesdev.h"

/* The largest pipe that Linux gives an ordinary user by default. */
#define LARGEST_PIPE	(1 << 20)

/* Returns how many of @slots the pipe has: fewer once the user's quota is spent. */
size_t open_pipe(int ends[2], size_t slots)
{
	size_t page = getpagesize();
	int size;

	if (pipe2(ends, 0))
		return 0;
	size = fcntl(ends[1], F_SETPIPE_SZ, (int)MIN(slots * page, LARGEST_PIPE));
	if (size < 0)
		size = fcntl(ends[1], F_GETPIPE_SZ);
	return size < 0 ? 1 : MIN(size / page, slots);
}

static bool finish(struct batch *batch, const int ends[2], bool complete)
{
	close(ends[1]);
	if (!complete)
		close(ends[0]);
	batch->fd = complete ? ends[0] : -1;
	return complete;
}

/* Lowers @max_size to the largest buffer that the device will give. */
static int open_device(struct line line, size_t *max_size)
{
	struct yesdev_config found = {}, wanted = {
		.flags = YESDEV_PATTERN,
		.pattern = (uintptr_t)line.bytes,
		.pattern_size = line.size,
	};
	bool is_default = line.size == 2 && line.bytes[0] == 'y';
	/* The flags are for some other file of that name, such as a FIFO. */
	int device = open(YESDEV_PATH, O_RDONLY | O_NONBLOCK | O_NOCTTY);

	if (device < 0)
		return -1;
	if ((is_default || !ioctl(device, YESDEV_SET_CONFIG, &wanted)) &&
	    !ioctl(device, YESDEV_GET_CONFIG, &found) && found.magic == YESDEV_MAGIC) {
		*max_size = MIN(*max_size, found.buffer_size);
		return device;
	}
	close(device);
	return -1;
}

/* One buffer of the device's own pages. */
bool batch_from_device(struct batch *batch, struct line line, size_t max_size)
{
	int device = open_device(line, &max_size), ends[2];
	size_t page = getpagesize(), slots;
	bool complete = false;

	if (device < 0)
		return false;

	/* The kernel cuts a splice down to a page for each free slot. */
	slots = open_pipe(ends, howmany(max_size, page));
	if (slots) {
		ssize_t size = whole_lines(line, MIN(max_size, slots * page));

		batch->size = size;
		batch->buffer_size = size;
		complete = size && splice(device, NULL, ends[1], NULL, size, 0) == size;
		finish(batch, ends, complete);
	}
	/* Closed at once, so that a running yes does not hold the module. */
	close(device);
	return complete;
}

/* One buffer if the line fits a page, and otherwise a pipeful of pages. */
bool batch_from_memory(struct batch *batch, struct line line)
{
	size_t page = getpagesize(), slots;
	bool complete = false;
	int ends[2];
	char *block;

	slots = open_pipe(ends, line.size <= page ? 1 : LARGEST_PIPE / page);
	if (!slots)
		return false;

	batch->size = whole_lines(line, slots * page);
	batch->buffer_size = MIN(batch->size, page);
	block = batch->size ? malloc(batch->size) : NULL;
	if (block) {
		repeat_line(line, block, batch->size);
		complete = write(ends[1], block, batch->size) == (ssize_t)batch->size;
		free(block);
	}
	return finish(batch, ends, complete);
}

/* Replace the batch with up to @slots references to its first @buffer_size bytes. */
bool batch_repeat(struct batch *batch, size_t buffer_size, size_t slots)
{
	int original = batch->fd, ends[2];
	size_t filled = 0;

	slots = open_pipe(ends, slots);
	while (filled < slots &&
	       tee(original, ends[1], buffer_size, SPLICE_F_NONBLOCK) == (ssize_t)buffer_size)
		filled++;
	close(original);

	*batch = (struct batch){ -1, filled * buffer_size, buffer_size };
	return slots && finish(batch, ends, batch->size);
}
