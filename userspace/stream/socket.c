// SPDX-License-Identifier: GPL-2.0-only
/* Output to a stream socket. Its send buffer bounds the queue, so one batch serves throughout. */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "batch.h"
#include "lib/io.h"
#include "quota.h"

/* With a batch this large, two CPUs work on different pages. Half as much is slower. */
#define BATCH_SIZE		(512 << 10)
/* TCP is 1.2 to 1.6 times as fast with buffers of this size as with single pages. */
#define TCP_BUFFER		(32 << 10)
/* A full segment on the loopback is just under 64 KiB. */
#define TWO_FULL_SEGMENTS	(128 << 10)
#define SHORT_SEGMENT		(60 << 10)
#define UNIX_SEND_BUFFER	(896 << 10)

/*
 * A TCP receiver delays its acknowledgment of one full segment until a second arrives. If the
 * send buffer has no room for a second, each call would then stall for 40 ms. But a segment that
 * is less than full is acknowledged as soon as it has been read.
 */
static bool needs_short_segments(const struct stream *stream)
{
	return !stream->is_unix_stream &&
	       socket_option(stream->output, SO_SNDBUF) <= TWO_FULL_SEGMENTS;
}

static struct batch load_for_socket(const struct stream *stream, size_t buffer_size)
{
	int device = stream->device ? *stream->device : -1;
	size_t buffers = BATCH_SIZE / buffer_size;
	size_t max_slots = stream->max_slots ?: SMALL_PIPE_SLOTS;
	bool wants_more_slots = buffers > max_slots ||
				!line_fits(stream->line, buffer_size, max_slots);

	if (wants_more_slots && !stream->max_slots && claim_large_pipes())
		max_slots = LARGE_PIPE_SLOTS;
	if (!line_fits(stream->line, buffer_size, max_slots))
		return (struct batch){};
	return load_pieces(stream->line, device, buffer_size, MIN(buffers, max_slots));
}

static int send_pieces(struct stream *stream, size_t buffer_size)
{
	struct batch batch = load_for_socket(stream, buffer_size);
	int error = 0;

	/* The kernel may enlarge the send buffer at any time. */
	while (should_continue(stream, error) && batch.size)
		error = send_batch(&batch, stream,
				   needs_short_segments(stream) ? SHORT_SEGMENT : batch.size);
	free_batch(&batch);
	if (should_continue(stream, error) && stream->device)
		return send_directly(stream);
	return error;
}

/* With a Unix socket's default send buffer the reader runs dry, at a quarter of the speed. */
static void enlarge_send_buffer(int socket)
{
	int requested = UNIX_SEND_BUFFER / 2;	/* the kernel doubles it */
	int size = socket_option(socket, SO_SNDBUF);

	/* A refusal costs only speed. */
	if (size >= 0 && size < 256 << 10)
		setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &requested, sizeof(requested));
}

int fill_socket(struct stream *stream)
{
	stream->is_unix_stream = socket_option(stream->output, SO_DOMAIN) == AF_UNIX;
	if (stream->is_unix_stream)
		enlarge_send_buffer(stream->output);
	/* Nagle's algorithm would join short segments into full ones. A refusal is harmless. */
	if (needs_short_segments(stream))
		setsockopt(stream->output, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	if (stream->max_call_bytes)
		return send_directly(stream);
	/* Two CPUs would contend for a larger buffer's reference count, and lose a third. */
	if (stream->is_unix_stream)
		return send_pieces(stream, getpagesize());
	return send_pieces(stream, TCP_BUFFER);
}
