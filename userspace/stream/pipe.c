// SPDX-License-Identifier: GPL-2.0-only
/* Output to a pipe: keeping a batch that suits the reader's speed, and sending it. */
#include <math.h>
#include <sys/param.h>
#include <unistd.h>

#include "batch.h"
#include "demand.h"
#include "lib/clock.h"
#include "lib/device.h"
#include "lib/io.h"
#include "nap.h"
#include "quota.h"

#define PLAIN_START		(128 << 10)
#define DEFAULT_PIPE_SLOTS	16
/* Eight pipelines with this many large buffers each fit in the driver's limit. */
#define CROWDED_SLOTS		64
/* The reader may resize the pipe at any time, but asking for its size contends for its lock. */
#define ROUNDS_PER_SIZE_CHECK	8
/* A pipeline that was refused large pipes asks again after this many bytes. */
#define CLAIM_INTERVAL		(1 << 30)

/* A batch, and the pipe that it was loaded for. It is empty if the load failed. */
struct fitted_batch {
	struct batch batch;
	size_t buffer_size, buffers;
};

struct pipe_writer {
	struct stream *stream;
	struct demand demand;
	struct nap nap;
	bool is_full;			/* the last call found too little room in the output */
	size_t output_slots;
	size_t max_slots;		/* of any pipe that we make or enlarge */
	uint64_t next_claim;		/* the position at which to ask for large pipes */
	struct fitted_batch small, large;
	/* A round sends one batch's worth of bytes, perhaps in many calls. */
	struct fitted_batch *current;
	unsigned int rounds;
	uint64_t round_end;
	enum queue_level round_level;
	bool is_crowded;		/* the driver has once had no room for large buffers */
	uint32_t load_id;		/* of the module that we first asked for room, or 0 */
};

/* An uneven buffer must fit in the device's cache at any offset, and be no simple part of it. */
static size_t uneven_size(size_t buffer_size)
{
	size_t page = getpagesize();
	size_t size = MIN(buffer_size, YESDEV_PRIVATE_CACHE_MAX) * 5 / 7;

	return MAX(size - size % page, page);
}

static struct batch load_from(const struct stream *stream, int device, size_t buffer_size,
			      size_t buffers)
{
	if (stream->uneven)
		return load_pieces(stream->line, device, uneven_size(buffer_size), buffers);
	return load_repeated(stream->line, device, buffer_size, buffers);
}

static struct batch load(const struct stream *stream, size_t buffer_size, size_t buffers)
{
	struct batch batch;
	int device;

	if (stream->device)
		return load_from(stream, *stream->device, buffer_size, buffers);
	device = open_stream(stream->line, (struct yesdev_config){});
	batch = load_from(stream, device, buffer_size, buffers);
	if (device >= 0)
		close(device);
	return batch;
}

static void unload(struct fitted_batch *fitted)
{
	free_batch(&fitted->batch);
	*fitted = (struct fitted_batch){};
}

/* Reloads @fitted unless it suits @level already. A load that failed is not tried again. */
static void fit(struct pipe_writer *writer, struct fitted_batch *fitted, enum queue_level level,
		size_t max_buffers)
{
	size_t buffer_size = buffer_size_for(level, writer->output_slots, getpagesize());
	size_t buffers = MIN(writer->output_slots, max_buffers);
	double start;

	if (fitted->buffer_size == buffer_size && fitted->buffers == buffers)
		return;
	start = now();
	unload(fitted);
	fitted->batch = load(writer->stream, buffer_size, buffers);
	fitted->buffer_size = buffer_size;
	fitted->buffers = buffers;
	discount_time(&writer->demand, now() - start);
}

/* A larger pipe makes a fast reader 2.4 to 10 times as fast. */
static void enlarge_output(struct pipe_writer *writer)
{
	const struct stream *stream = writer->stream;

	if (stream->position < writer->next_claim)
		return;
	writer->next_claim = ENDLESS;
	if (!stream->max_slots) {
		if (claim_large_pipes())
			writer->max_slots = LARGE_PIPE_SLOTS;
		else
			writer->next_claim = stream->position + CLAIM_INTERVAL;
	}
	grow_pipe(stream->output, writer->max_slots);
}

/*
 * Returns how many more bytes the driver allows in large buffers. The device is opened for each
 * question, so that we never keep the module loaded. A module that has been loaded again cannot
 * count the buffers that we have from the old one, so from then on there is no room.
 */
static size_t ask_for_room(struct pipe_writer *writer)
{
	struct yesdev_config config = {};
	int device = open_yesdev(&config);

	if (device < 0)
		return 0;
	close(device);
	if (!writer->load_id)
		writer->load_id = config.load_id;
	return config.load_id == writer->load_id ? config.large_room : 0;
}

/*
 * The driver cannot refuse the references that tee() makes, so we ask it before each round. One
 * round may then exceed its limit by one batch. That is safe, because the driver also counts the
 * batch itself, whose buffers are in no reader's pipe.
 */
static bool prepare_large_round(struct pipe_writer *writer)
{
	size_t buffers = writer->max_slots;
	size_t needed = 1;

	if (writer->is_crowded)
		buffers = MIN(buffers, CROWDED_SLOTS);
	/* A new batch needs room both for itself and for one round. */
	if (!writer->large.buffers)
		needed = 2 * buffers * YESDEV_SHARED_CACHE_MAX;

	if (ask_for_room(writer) < needed) {
		if (writer->large.buffers > CROWDED_SLOTS)
			unload(&writer->large);
		writer->is_crowded = true;
		return false;
	}
	fit(writer, &writer->large, QUEUE_LARGE_BUFFERS, buffers);
	return writer->large.batch.size;
}

static enum queue_level small_level(const struct pipe_writer *writer)
{
	if (writer->demand.level == QUEUE_LARGE_BUFFERS)
		return QUEUE_DEEP;
	/* Pages of whole lines waste some room, but a stream that fits the pipe must go at once. */
	if (writer->stream->length <= writer->output_slots * getpagesize())
		return QUEUE_SHALLOW;
	return writer->demand.level;
}

static void start_round(struct pipe_writer *writer)
{
	struct stream *stream = writer->stream;
	enum queue_level level = writer->demand.level;
	bool is_deep = level == QUEUE_DEEP || level == QUEUE_LARGE_BUFFERS;
	/* Even the largest uneven buffers stay in a CPU's cache, so any fast reader may have them. */
	bool wants_large = stream->uneven ? is_deep : level == QUEUE_LARGE_BUFFERS;

	if (is_deep)
		enlarge_output(writer);
	if (writer->rounds++ % ROUNDS_PER_SIZE_CHECK == 0 || level != writer->round_level)
		writer->output_slots = count_slots(stream->output) ?: writer->output_slots;

	fit(writer, &writer->small, small_level(writer), writer->max_slots);
	/* Only the device has large buffers. They are ruled out until the copy speed is known. */
	if (is_deep && isinf(writer->demand.copy_speed) && writer->small.batch.from_device)
		writer->demand.copy_speed = measure_copy_speed(&writer->small.batch);

	writer->current = &writer->small;
	if (!wants_large)
		unload(&writer->large);
	else if (prepare_large_round(writer))
		writer->current = &writer->large;
	writer->round_level = level;
	writer->round_end = stream->position + writer->current->batch.size;
}

/* A staging pipe must be emptied first, because its bytes may start in the middle of a line. */
static bool round_is_over(const struct pipe_writer *writer)
{
	if (writer->current->batch.staging.size)
		return false;
	return writer->stream->position >= writer->round_end ||
	       writer->demand.level != writer->round_level;
}

static int send_some(struct pipe_writer *writer)
{
	struct stream *stream = writer->stream;
	struct batch *batch = &writer->current->batch;
	uint64_t start = stream->position;
	size_t wanted = batch->staging.size ?: batch->size;
	size_t pipeful = batch->size / batch->buffers * MIN(writer->output_slots, writer->max_slots);
	int error;

	if (writer->current == &writer->large)
		wanted = MIN(wanted, writer->round_end - start);
	if (writer->is_full)
		nap(&writer->nap, start, pipeful);
	error = send_batch(batch, stream, wanted);
	writer->is_full = stream->position > start && stream->position - start < wanted;

	/* The batch proved to be damaged, so the next round loads it again. */
	if (!batch->size) {
		unload(writer->current);
		writer->round_end = stream->position;
	}
	return error;
}

static int send_rounds(struct pipe_writer *writer)
{
	struct stream *stream = writer->stream;
	int error = 0;

	while (should_continue(stream, error)) {
		update_demand(&writer->demand, now(), stream->position);
		if (round_is_over(writer))
			start_round(writer);
		if (writer->current->batch.size)
			error = send_some(writer);
		else if (stream->device)
			error = send_directly(stream);
		else
			error = write_lines(stream, WRITE_SIZE);
	}
	return error;
}

int fill_pipe(struct stream *stream)
{
	struct pipe_writer writer = { .stream = stream, .output_slots = 1 };
	int error = 0;

	if (stream->max_call_bytes)
		return send_directly(stream);
	writer.demand = new_demand(now(), stream->position);
	writer.max_slots = stream->max_slots ?: SMALL_PIPE_SLOTS;
	writer.current = &writer.small;

	if (stream->plain_start)
		error = write_until(stream, SMALL_WRITE, whole_lines(stream->line, PLAIN_START));
	if (error)
		return error;

	/* Behind a tiny pipe every reader looks slow, and so would never get a larger one. */
	grow_pipe(stream->output, DEFAULT_PIPE_SLOTS);
	error = send_rounds(&writer);
	unload(&writer.small);
	unload(&writer.large);
	return error;
}
