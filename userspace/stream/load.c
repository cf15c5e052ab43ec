// SPDX-License-Identifier: GPL-2.0-only
/* Loading a batch, and checking it. Any call here may fail or return a short count. */
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "batch.h"
#include "lib/clock.h"
#include "yesdev.h"

/* A Unix socket keeps at most this much in one compound page. */
#define SOCKET_BUFFER	(32 << 10)
/* Touching new memory is most of the cost of a load, so a batch is read back in small parts. */
#define READ_BACK_SIZE	(8 << 10)
/* Long lines fill this many buffers, so that two CPUs seldom contend for one reference count. */
#define DISTINCT_BUFFERS	16
/* A reader on another CPU would run dry while more than this many buffers were staged. */
#define STAGED_SLOTS	64
#define TIMED_READS	8

/*
 * Where a batch's buffers come from. Without the device, a buffer of more than a page comes from
 * a Unix socket, the only other source of those. Single pages would be a third as fast.
 */
struct source {
	struct line line;
	int device;		/* or -1 */
	bool has_socket;
	int socket[2];
	/* The kernel cuts a splice to one page per free slot, so each buffer comes by this pipe. */
	struct private_pipe inlet;
	size_t buffer_size;
	/* Copies of the line: enough for one write or one comparison to start anywhere in it. */
	char *lines;
};

static void close_source(struct source *source)
{
	if (source->has_socket) {
		close(source->socket[0]);
		close(source->socket[1]);
	}
	close_private_pipe(&source->inlet);
	free(source->lines);
}

static size_t buffer_size_without_device(size_t buffer_size)
{
	return MIN(buffer_size, MAX(SOCKET_BUFFER, (size_t)getpagesize()));
}

/* A line that the device can serve always fits, so only the other source matters here. */
bool line_fits(struct line line, size_t buffer_size, size_t slots)
{
	return line.size <= slots * buffer_size_without_device(buffer_size);
}

/* The caller closes the source, even if this fails. */
static bool open_source(struct source *source, struct line line, int device, size_t buffer_size)
{
	size_t page = getpagesize();
	size_t lines_size = line.size + READ_BACK_SIZE;

	*source = (struct source){ .line = line, .device = device };
	if (device < 0)
		buffer_size = buffer_size_without_device(buffer_size);
	if (!open_private_pipe(&source->inlet, howmany(buffer_size, page)))
		return false;
	source->buffer_size = MIN(buffer_size, source->inlet.slots * page);

	if (device < 0)
		lines_size = MAX(lines_size, line.size + source->buffer_size);
	source->lines = malloc(lines_size);
	if (!source->lines)
		return false;
	repeat_line(line, source->lines, lines_size);

	if (device >= 0 || source->buffer_size <= page)
		return true;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, source->socket))
		return false;
	source->has_socket = true;
	return true;
}

static const char *bytes_at(const struct source *source, size_t position)
{
	return source->lines + position % source->line.size;
}

/* Puts up to @size bytes, from @position on, in the empty inlet. Returns as splice() does. */
static ssize_t fetch(const struct source *source, size_t position, size_t size)
{
	int inlet = source->inlet.write_end;
	loff_t offset = position;

	if (source->device >= 0)
		return splice(source->device, &offset, inlet, NULL, size, SPLICE_F_NONBLOCK);
	if (!source->has_socket)
		return write(inlet, bytes_at(source, position), size);

	/* Bytes that stayed in the socket would come out again, so each step must take them all. */
	if (write(source->socket[1], bytes_at(source, position), size) != (ssize_t)size)
		return -1;
	if (splice(source->socket[0], NULL, inlet, NULL, size, SPLICE_F_NONBLOCK) != (ssize_t)size)
		return -1;
	return size;
}

/* Adds the stream's first @size bytes to the batch's pipe, or as many of them as it can. */
static void fill(struct batch *batch, const struct source *source, size_t size)
{
	while (batch->size < size) {
		size_t wanted = MIN(source->buffer_size, size - batch->size);
		ssize_t fetched = fetch(source, batch->size, wanted);
		ssize_t added;

		if (fetched <= 0)
			return;
		added = splice(source->inlet.read_end, NULL, batch->pipe.write_end, NULL, fetched,
			       SPLICE_F_NONBLOCK);
		if (added <= 0)
			return;
		batch->size += added;
		batch->buffers++;
		if (added < fetched)
			return;
	}
}

/* We hold the write end too, so a read that blocked on an empty pipe would never return. */
static bool make_reads_nonblocking(const struct private_pipe *pipe)
{
	return !fcntl(pipe->read_end, F_SETFL, O_NONBLOCK);
}

/* Reads a duplicate of the batch through its staging pipe, and compares every byte. */
static bool is_correct(const struct batch *batch, const struct source *source)
{
	const struct private_pipe *copy = &batch->staging.pipe;
	char bytes[READ_BACK_SIZE];
	size_t checked = 0;

	if (!make_reads_nonblocking(copy))
		return false;
	if (tee(batch->pipe.read_end, copy->write_end, batch->size, SPLICE_F_NONBLOCK) !=
	    (ssize_t)batch->size)
		return false;
	while (checked < batch->size) {
		ssize_t got = read(copy->read_end, bytes, sizeof(bytes));

		if (got <= 0 || memcmp(bytes, bytes_at(source, checked), got))
			return false;
		checked += got;
	}
	return true;
}

static bool open_pipes(struct batch *batch, size_t slots)
{
	return open_private_pipe(&batch->pipe, slots) &&
	       open_private_pipe(&batch->staging.pipe, batch->pipe.slots);
}

/* Loads the whole lines among the stream's first @size bytes, or as many as the pipe can hold. */
static struct batch load_lines(const struct source *source, size_t size)
{
	struct batch batch = { .from_device = source->device >= 0 };

	if (open_pipes(&batch, howmany(size, source->buffer_size)))
		fill(&batch, source, size);
	batch.size -= batch.size % source->line.size;
	if (!batch.size || !is_correct(&batch, source))
		free_batch(&batch);
	return batch;
}

/* A pipe of one slot takes the source's first buffer alone, whatever size that turns out to be. */
static struct batch load_one_buffer(const struct source *source)
{
	struct batch batch = { .from_device = source->device >= 0 };

	if (open_pipes(&batch, 1) && fcntl(batch.pipe.write_end, F_SETPIPE_SZ, getpagesize()) > 0)
		fill(&batch, source, source->buffer_size);
	batch.size = whole_lines(source->line, batch.size);
	if (!batch.size || !is_correct(&batch, source))
		free_batch(&batch);
	return batch;
}

/*
 * Fills a pipe of @slots with references to the first @size bytes of @seed. Whatever a short tee()
 * leaves at the end lies past the batch's size, and so is never sent.
 */
static struct batch multiply(const struct batch *seed, size_t size, size_t slots)
{
	struct batch batch = { .from_device = seed->from_device };
	size_t average_buffer = howmany(seed->size, seed->buffers);
	size_t seed_buffers = howmany(size, average_buffer);

	if (!open_private_pipe(&batch.pipe, MAX(slots, seed_buffers)))
		return (struct batch){};
	while (batch.buffers + seed_buffers <= batch.pipe.slots) {
		if (tee(seed->pipe.read_end, batch.pipe.write_end, size, SPLICE_F_NONBLOCK) !=
		    (ssize_t)size)
			break;
		batch.buffers += seed_buffers;
		batch.size += size;
	}
	if (!batch.size)
		free_batch(&batch);
	return batch;
}

/* A line that needs several buffers can be repeated too, but then the batch must be staged. */
static struct batch load_seed_and_multiply(const struct source *source, size_t slots)
{
	struct batch seed = {}, batch = {};
	bool needs_staging;

	if (source->line.size <= source->buffer_size)
		seed = load_one_buffer(source);
	needs_staging = !seed.size;
	if (needs_staging) {
		seed = load_lines(source, MAX(DISTINCT_BUFFERS * source->buffer_size,
					      source->line.size));
		slots = MIN(slots, STAGED_SLOTS);
	}
	if (seed.size)
		batch = multiply(&seed, seed.size, slots);
	free_batch(&seed);

	if (batch.size && needs_staging &&
	    !open_private_pipe(&batch.staging.pipe, batch.pipe.slots))
		free_batch(&batch);
	return batch;
}

struct batch load_repeated(struct line line, int device, size_t buffer_size, size_t buffers)
{
	struct batch batch = {};
	struct source source;

	if (open_source(&source, line, device, buffer_size))
		batch = load_seed_and_multiply(&source, buffers);
	close_source(&source);
	return batch;
}

struct batch load_pieces(struct line line, int device, size_t buffer_size, size_t buffers)
{
	struct batch batch = {};
	struct source source;

	if (open_source(&source, line, device, buffer_size))
		batch = load_lines(&source, MAX(buffers * source.buffer_size, line.size));
	close_source(&source);
	return batch;
}

double measure_copy_speed(const struct batch *batch)
{
	static char bytes[YESDEV_SMALL_BUFFER];
	size_t size = MIN(batch->size / batch->buffers, sizeof(bytes));
	struct batch copies = multiply(batch, size, TIMED_READS);
	double fastest = 0;

	if (copies.size && !make_reads_nonblocking(&copies.pipe))
		free_batch(&copies);
	/* Take the fastest read, to exclude page faults and interrupts. */
	for (size_t i = 0; i < copies.buffers; i++) {
		double start = now();
		double speed;

		if (read(copies.pipe.read_end, bytes, size) != (ssize_t)size) {
			fastest = 0;
			break;
		}
		speed = size / (now() - start);
		fastest = MAX(fastest, speed);
	}
	free_batch(&copies);
	return fastest ?: INFINITY;
}
