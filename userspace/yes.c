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
#include <limits.h>
#include <poll.h>
#include <stdalign.h>
#include <stdint.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "batch.h"
#include "cli.h"

/* Readers size their buffers from FIONREAD, so a pipe never holds more. */
#define MAX_QUEUED	(64 << 20)
#define MAX_PIPE_SIZE	(1 << 20)
#define WRITE_SIZE	(128 << 10)
/* Larger sends to a datagram socket risk EMSGSIZE. */
#define DATAGRAM_SIZE	(8 << 10)
/* Pipe slots come out of a quota, so a reader must earn a larger pipe. */
#define DRAINS_TO_GROW	4
#define MOVES_PER_CHECK	8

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
static struct batch batch = { .fd = -1 };
static int staging[2] = { -1, -1 };

static ssize_t write_from(const char *block, size_t size, size_t limit)
{
	size_t offset = position % line.size;

	return write(STDOUT_FILENO, block + offset, MIN(size - offset, limit));
}

static ssize_t by_first_write(void)
{
	return write_from(line.bytes, line.size, DATAGRAM_SIZE);
}

static ssize_t by_write(void)
{
	static alignas(4096) char block[WRITE_SIZE];
	static size_t size;

	if (line.size > write_size)
		return write_from(line.bytes, line.size, write_size);
	if (!size) {
		size = whole_lines(line, write_size);
		repeat_line(line, block, size);
	}
	return write_from(block, size, size);
}

/* tee() starts at the first buffer each time, so every buffer must hold whole lines. */
static ssize_t by_tee(void)
{
	return tee(batch.fd, STDOUT_FILENO, batch.size, 0);
}

/* A staging pipe keeps the place, wherever the output stops. */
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
	close(staging[0]);
	close(staging[1]);
	return by_write;
}

static size_t count_output_slots(void)
{
	int size = fcntl(STDOUT_FILENO, F_GETPIPE_SZ);

	return size < 0 ? 0 : size / getpagesize();
}

static size_t largest_buffer(void)
{
	return MAX(MAX_QUEUED / MAX(output_slots, 1), (size_t)getpagesize());
}

/* Make the batch one pipeful, with buffers as large as the output may hold. */
static method fit_batch(void)
{
	size_t size = whole_lines(line, MIN(batch.buffer_size, largest_buffer()));

	return batch_repeat(&batch, size, output_slots) ? by_tee : fall_back();
}

static method choose_method(void)
{
	socklen_t size = sizeof(int);
	size_t slots;
	int type;

	output_slots = count_output_slots();
	if (!output_slots) {
		if (getsockopt(STDOUT_FILENO, SOL_SOCKET, SO_TYPE, &type, &size))
			return by_write;
		if (type != SOCK_STREAM) {
			write_size = DATAGRAM_SIZE;
			return by_write;
		}
	}

	if (!batch_from_device(&batch, line, largest_buffer()) && !batch_from_memory(&batch, line))
		return by_write;
	if (output_slots && batch.buffer_size % line.size == 0)
		return fit_batch();

	slots = howmany(batch.size, batch.buffer_size);
	return open_pipe(staging, slots) == slots ? by_splice : fall_back();
}

/* Enlarge the output for a hungry reader, and notice when the reader does. */
static method tend_pipe(method move)
{
	static bool grown;
	size_t page = getpagesize(), slots = count_output_slots();
	size_t wanted = MIN(MAX_QUEUED / batch.buffer_size, MAX_PIPE_SIZE / page);

	if (!grown && position / batch.buffer_size > DRAINS_TO_GROW * slots) {
		grown = true;
		if (slots && slots < wanted)
			fcntl(STDOUT_FILENO, F_SETPIPE_SZ, (int)(wanted * page));
		slots = count_output_slots();
	}
	if (slots == output_slots)
		return move;
	output_slots = slots;
	return move == by_tee ? fit_batch() : move;
}

/* A socket reports these once; a write() after that would only raise SIGPIPE. */
static bool connection_lost(int error)
{
	return error == ECONNRESET || error == ECONNABORTED || error == ECONNREFUSED ||
	       error == ETIMEDOUT || error == EHOSTUNREACH || error == ENETUNREACH;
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
		if (wrote || connection_lost(error))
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

	/* Many readers want one line, and should not wait for the set-up. */
	while (position < line.size)
		step(by_first_write);

	move = choose_method();
	for (unsigned int moves = 1;; moves++) {
		move = step(move);
		if (output_slots && move != by_write && moves % MOVES_PER_CHECK == 0)
			move = tend_pipe(move);
	}
}
