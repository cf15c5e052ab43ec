// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "batch.h"
#include "yesdev.h"

/* The largest pipe that Linux gives an ordinary user by default. */
#define LARGEST_PIPE	(1 << 20)
/* With fewer pages, two CPUs fight over their reference counts; more miss the CPU's cache. */
#define MEMORY_UNIT	(256 << 10)
/* The most that a Unix socket keeps in one compound page. */
#define SOCKET_BUFFER	(32 << 10)

size_t grow_pipe(int fd, size_t slots)
{
	size_t page = getpagesize();
	int wanted = MIN(slots * page, LARGEST_PIPE), size = fcntl(fd, F_GETPIPE_SZ);

	if (size < wanted && fcntl(fd, F_SETPIPE_SZ, wanted) > 0)
		size = wanted;
	return size < 0 ? 1 : MIN(size / page, slots);
}

static size_t open_pipe(int ends[2], size_t slots)
{
	return pipe2(ends, 0) ? 0 : grow_pipe(ends[1], slots);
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
		ssize_t size = whole_groups(line, MIN(max_size, slots * page));

		*batch = (struct batch){ -1, size, size, size };
		complete = size && splice(device, NULL, ends[1], NULL, size, 0) == size;
		finish(batch, ends, complete);
	}
	/* Closed at once, so that a running yes does not hold the module. */
	close(device);
	return complete;
}

static bool fill_through_socket(int output, struct line line)
{
	static char block[SOCKET_BUFFER];
	int ends[2];
	bool filled;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends))
		return false;
	repeat_line(line, block, sizeof(block));
	filled = write(ends[1], block, sizeof(block)) > 0 &&
		 splice(ends[0], NULL, output, NULL, sizeof(block), 0) > 0;
	close(ends[0]);
	close(ends[1]);
	return filled;
}

/* One buffer of several pages, which a socket allocates and splice() passes on whole. */
bool batch_from_socket(struct batch *batch, struct line line)
{
	int page = getpagesize(), loading[2], ends[2];
	bool complete = false;

	if (line.size > SOCKET_BUFFER || pipe2(loading, 0))
		return false;
	if (fill_through_socket(loading[1], line) && !pipe2(ends, 0)) {
		ssize_t size = 0;

		/* The socket may have used several buffers. A pipe of one slot takes the first. */
		if (fcntl(ends[1], F_SETPIPE_SZ, page) == page)
			size = tee(loading[0], ends[1], SOCKET_BUFFER, SPLICE_F_NONBLOCK);
		size = whole_groups(line, MAX(size, 0));
		*batch = (struct batch){ -1, size, size, size };
		complete = finish(batch, ends, size > page);
	}
	close(loading[0]);
	close(loading[1]);
	return complete;
}

/* Pages of the pipe's own, in no more than @slots buffers unless the line needs more. */
bool batch_from_memory(struct batch *batch, struct line line, size_t slots)
{
	size_t page = getpagesize(), size = MAX(line.size, MIN(slots * page, MEMORY_UNIT));
	bool complete = false;
	int ends[2];
	char *block;

	slots = open_pipe(ends, howmany(size, page));
	if (!slots)
		return false;

	size = whole_groups(line, slots * page);
	*batch = (struct batch){ -1, size, size, page };
	block = size ? malloc(size) : NULL;
	if (block) {
		repeat_line(line, block, size);
		complete = write(ends[1], block, size) == (ssize_t)size;
		free(block);
	}
	return finish(batch, ends, complete);
}

/* Replace the batch with as many references to its first unit as fit in @slots. */
bool batch_repeat(struct batch *batch, size_t slots)
{
	int original = batch->fd, ends[2];
	ssize_t unit = batch->unit;
	size_t units;

	slots = open_pipe(ends, slots);
	batch->fd = -1;
	batch->size = 0;
	for (units = slots / slots_per_unit(batch); units; units--) {
		if (tee(original, ends[1], unit, SPLICE_F_NONBLOCK) != unit)
			break;
		batch->size += unit;
	}
	close(original);
	return slots && finish(batch, ends, batch->size);
}
