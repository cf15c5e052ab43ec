// SPDX-License-Identifier: GPL-2.0-only
/* The pace of a plain run: as fast as the relay goes, and for about a second. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/cli.h"
#include "lib/clock.h"
#include "lib/io.h"
#include "pace.h"
#include "stream/stream.h"

/* Unless it is given a length, the stream ends this long after the first byte has come out. */
#define DEFAULT_SECONDS	1
/* If the relay has written nothing, the stream ends once it has read for this long. */
#define HOLDING_SECONDS	3
/* The stream also ends once the relay holds this many bytes. */
#define MAX_HELD	(256 << 20)
/* A wait for room counts as at most this many seconds of reading. The relay may be starting up. */
#define READING_GAP	1

/*
 * A read takes all that the pipe holds, so for --chunk the pipe must hold no more than @chunk. This
 * sets its size afresh each time, since the command may have enlarged it. Returns how many bytes
 * the next write may have.
 */
static size_t limit_to_chunk(int fd, size_t chunk, uint64_t position)
{
	size_t page = getpagesize(), size = count_slots(fd) * page, fits = page;

	while (2 * fits <= MIN(chunk, PIPE_SLOTS * page))
		fits *= 2;
	/* A full pipe cannot shrink yet (EBUSY), and a quota may stop it growing (EPERM). */
	if (size != fits && fcntl(fd, F_SETPIPE_SZ, (int)fits) < 0) {
		if (errno != EBUSY && errno != EPERM)
			fail(errno, "cannot resize the command's input for --chunk");
	}
	return MIN(page, chunk - position % chunk);
}

static bool has_fed_enough(struct transfer *transfer)
{
	double time = now();

	if (transfer->last_input)
		transfer->reading += MIN(time - transfer->last_input, READING_GAP);
	transfer->last_input = time;
	if (transfer->input.moved > transfer->output.moved + MAX_HELD)
		return true;
	if (transfer->pace.seconds)
		return time > transfer->start + transfer->pace.seconds;
	if (transfer->has_output)
		return time > transfer->first_output + DEFAULT_SECONDS;
	return transfer->reading > HOLDING_SECONDS;
}

/* The engine calls this after each write. It publishes the progress, and sets the next limits. */
static void update_stream(struct stream *stream)
{
	struct transfer *transfer = stream->context;

	transfer->input.moved = stream->position;
	if ((transfer->length == UNKNOWN || transfer->pace.seconds) && has_fed_enough(transfer))
		cut_short(transfer);
	stream->length = transfer->stopping ? stream->position : transfer->length;
	if (transfer->chunk)
		stream->max_call_bytes = limit_to_chunk(stream->output, transfer->chunk,
							stream->position);
}

/* A seeded stream never repeats, so the engine has nothing to pass on by reference. */
static int write_seeded(struct stream *stream, uint64_t seed)
{
	int error = 0;

	grow_pipe(stream->output, PIPE_SLOTS);
	while (!error && stream->position < stream->length) {
		size_t size = MIN(WRITE_SIZE, stream->length - stream->position), done = 0;

		make_sectors(seed, stream->position / SECTOR, howmany(size, SECTOR), stream->block);
		while (!error && done < size && stream->position < stream->length) {
			uint64_t before = stream->position;
			size_t wanted = MIN(size - done, stream->length - before);
			ssize_t written = write_some(stream->output, stream->block + done, wanted);

			error = stream_advance(stream, written);
			done += stream->position - before;
		}
	}
	return error;
}

int feed_at_full_speed(struct transfer *transfer)
{
	/* This is never freed, since a pipe may still hold its pages from vmsplice(). */
	struct stream *stream = allocated(aligned_alloc(__alignof__(*stream), sizeof(*stream)));
	const struct content *content = &transfer->checker.content;
	int error;

	*stream = (struct stream){ .line = content->pattern, .output = transfer->input.fd,
				   .uneven = true, .max_slots = FAST_PIPE_SLOTS,
				   .device = &transfer->checker.device,
				   .on_progress = update_stream, .context = transfer };
	update_stream(stream);
	if (content->seed != UNKNOWN)
		return write_seeded(stream, content->seed);
	error = stream_write(stream);
	/* The engine fills its block only for plain writes, its last resort. */
	transfer->fed_copies = !error && stream->filled;
	return error;
}

ssize_t read_at_full_speed(struct transfer *transfer)
{
	return check_some(&transfer->checker, transfer->output.fd, UNKNOWN);
}
