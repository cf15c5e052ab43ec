// SPDX-License-Identifier: GPL-2.0-only
/*
 * yes: repeat a line, by reference where the output allows it.
 *
 * The kernel cuts each splice() into a pipe down to a page for each free slot,
 * so behind a slow reader the device's buffers would decay to single pages.
 * tee() has no such cut. So the lines are loaded once into a private pipe, the
 * batch, and that is teed for ever.
 */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <poll.h>
#include <stdint.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "batch.h"
#include "cli.h"
#include "copy.h"
#include "output.h"

/* Readers size their buffers from FIONREAD, so a pipe never holds more. */
#define MAX_QUEUED	(64 << 20)
/* Larger sends to a datagram socket risk EMSGSIZE. */
#define DATAGRAM_SIZE	(8 << 10)
/* Pipe slots come out of a quota, so a reader must earn a larger pipe. */
#define DRAINS_TO_GROW	4
#define MOVES_PER_CHECK	8
/* A reader that copies the bytes is faster if they stay in its CPU's cache. */
#define SMALL_BUFFER	(256 << 10)

/* One way to move the stream's next bytes to the output. Returns as write() does. */
typedef ssize_t (*method)(void);

static const char help[] =
	"Usage: yes [STRING]...\n"
	"Print the STRINGs, joined by spaces, or 'y', as a line, over and over.\n"
	"\n"
	"      --help     show this help\n"
	"      --version  show the version\n";

static struct line line;
static uint64_t position;
static size_t write_size = WRITE_SIZE;
static size_t output_slots;	/* 0 unless the output is a pipe */
static bool reader_is_hungry;
static struct batch batch = { .fd = -1 }, small_batch = { .fd = -1 };
static int staging[2] = { -1, -1 };

/* Stop where the first group does: a batch can only start with a whole line. */
static ssize_t by_first_write(void)
{
	return write_lines(line, position, MIN(group_size(line) - position, DATAGRAM_SIZE));
}

static ssize_t by_write(void)
{
	return write_lines(line, position, write_size);
}

static ssize_t by_blocks(void)
{
	return write_blocks(line, position);
}

/* tee() starts at the first buffer each time, so every buffer must hold whole lines. */
static ssize_t by_tee(void)
{
	static bool reader_is_behind;
	const struct batch *from = reader_is_behind && small_batch.fd >= 0 ? &small_batch : &batch;
	ssize_t moved;

	if (reader_is_behind && reader_is_hungry)
		nap(position, from->size);
	moved = tee(from->fd, STDOUT_FILENO, from->size, 0);
	reader_is_behind = moved > 0 && (size_t)moved < from->size;
	return moved;
}

/* A staging pipe keeps the place, and is refilled while the reader works. */
static ssize_t by_splice(void)
{
	static size_t staged;
	ssize_t moved;

	if (!staged) {
		moved = tee(batch.fd, staging[1], batch.size, SPLICE_F_NONBLOCK);
		if (moved < 0)
			return moved;
		staged = moved;
	}
	moved = splice(staging[0], NULL, STDOUT_FILENO, NULL, staged, 0);
	if (moved > 0)
		staged -= moved;
	return moved;
}

static method fall_back(void)
{
	/* They cost quota, and one may have taken the number of a closed stderr. */
	close(batch.fd);
	close(small_batch.fd);
	close(staging[0]);
	close(staging[1]);
	return by_write;
}

static size_t largest_buffer(void)
{
	return MAX(MAX_QUEUED / MAX(output_slots, 1), (size_t)getpagesize());
}

static void fit_small_batch(void)
{
	size_t size = whole_groups(line, SMALL_BUFFER);

	close(small_batch.fd);
	small_batch = (struct batch){ -1, size, size, size };
	if (reader_is_hungry && batch.buffer_size > SMALL_BUFFER) {
		small_batch.fd = dup(batch.fd);
		batch_repeat(&small_batch, output_slots);
	}
}

/* Make the batch one pipeful, with buffers as large as the output may hold. */
static method fit_for_tee(void)
{
	if (batch.unit > largest_buffer()) {
		batch.unit = whole_groups(line, largest_buffer());
		batch.buffer_size = batch.unit;
	}
	if (!batch.unit)
		return fall_back();
	fit_small_batch();
	return batch_repeat(&batch, output_slots) ? by_tee : fall_back();
}

/* Make the batch afresh, of single pages, and enough to fill the output. */
static method fit_for_splice(void)
{
	size_t slots = output_slots ?: SOCKET_QUEUE / (size_t)getpagesize();

	close(batch.fd);
	batch.fd = -1;
	if (!batch_from_memory(&batch, line, slots))
		return fall_back();
	slots = grow_pipe(staging[1], MAX(slots, slots_per_unit(&batch)));
	return batch_repeat(&batch, slots) ? by_splice : fall_back();
}

static method choose_method(void)
{
	int socket_type;

	output_slots = count_output_slots();
	socket_type = output_slots ? -1 : socket_option(SO_TYPE);
	if (output_slots) {
		if (batch_from_device(&batch, line, largest_buffer()) ||
		    batch_from_socket(&batch, line))
			return fit_for_tee();
	} else if (socket_type == SOCK_STREAM) {
		/* Single pages only: CPUs would fight over a large buffer's reference count. */
		grow_socket();
	} else if (socket_type >= 0) {
		write_size = DATAGRAM_SIZE;
		return by_write;
	} else {
		return find_blocks(position) ? by_blocks : by_write;
	}
	return pipe2(staging, 0) ? fall_back() : fit_for_splice();
}

/* Enlarge the output for a hungry reader, and notice when the reader does. */
static method tend_pipe(method move)
{
	size_t slots;

	if (!reader_is_hungry && position / batch.buffer_size > DRAINS_TO_GROW * output_slots) {
		reader_is_hungry = true;
		grow_pipe(STDOUT_FILENO, MAX_QUEUED / batch.buffer_size);
	}
	slots = count_output_slots();
	if (slots == output_slots)
		return move;
	output_slots = slots;
	return move == by_tee ? fit_for_tee() : fit_for_splice();
}

/* Move some bytes, and return the method for the next ones. */
static method step(method move)
{
	struct pollfd output = { STDOUT_FILENO, POLLOUT, 0 };
	ssize_t moved = move();
	int error = errno;

	if (moved >= 0) {
		position += moved;
	} else if (error == EAGAIN) {
		poll(&output, 1, -1);
	} else if (error != EINTR) {
		bool wrote = move == by_write || move == by_first_write;

		/* Whatever refused a fast method, write() has the last word. */
		if (!wrote)
			move = fall_back();
		if (wrote || is_reported_once(error))
			fail(error, "standard output");
	}
	return move;
}

static void parse_options(int argc, char *argv[])
{
	static const struct option options[] = {
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'v' },
		{}
	};

	switch (getopt_long(argc, argv, "", options, NULL)) {
	case -1:
		return;
	case 'h':
		print_and_exit(help);
	case 'v':
		print_and_exit("yes (yesdev) " YESDEV_VERSION "\n");
	default:
		fail_usage();
	}
}

int main(int argc, char *argv[])
{
	method move;

	parse_options(argc, argv);
	line = join_words(argv + optind);

	/* Many readers want only a few lines, and should not wait for the set-up. */
	while (position < group_size(line))
		step(by_first_write);

	move = choose_method();
	for (unsigned int moves = 1;; moves++) {
		move = step(move);
		if (output_slots && move != by_write &&
		    (!reader_is_hungry || moves % MOVES_PER_CHECK == 0))
			move = tend_pipe(move);
	}
}
