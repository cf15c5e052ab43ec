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
/* Eight batches of this many large buffers leave half of the driver's limit for the queues. */
#define CROWDED_SLOTS		64
/* The reader may resize the pipe at any time, but asking for its size contends for its lock. */
#define ROUNDS_PER_SIZE_CHECK	8
/* A pipeline that was refused large pipes asks again after this many bytes. */
#define CLAIM_INTERVAL		(1 << 30)

struct batch_shape {
	size_t buffer_size, buffers;
};

/* A batch, and the shape that was asked of it. The batch is empty if the load failed. */
struct loaded_batch {
	struct batch batch;
	struct batch_shape shape;
};

struct pipe_writer {
	struct stream *stream;
	struct demand demand;
	struct nap nap;
	bool is_full;			/* the last call found too little room in the output */
	size_t output_slots;
	size_t max_slots;		/* of any pipe that we make or enlarge */
	uint64_t next_claim;		/* the position at which to ask for large pipes */
	/* The driver limits large buffers, so a batch of small ones is kept to fall back on. */
	struct loaded_batch small, large;
	/* A round sends one batch's worth of bytes, perhaps in many calls. */
	struct loaded_batch *current;
	unsigned int rounds;
	uint64_t round_end;
	enum queue_level round_level;
	bool was_refused;		/* the driver has once had no room for large buffers */
	uint32_t load_id;		/* of the module that we first asked for room, or 0 */
};

/* An uneven buffer is smaller than the device's cache, and no simple fraction of it. */
static size_t uneven_size(size_t buffer_size)
{
	size_t page = getpagesize();
	size_t size = MIN(buffer_size, YESDEV_PRIVATE_CACHE_MAX) * 5 / 7;

	return MAX(size - size % page, page);
}

static struct batch load_from(const struct stream *stream, int device, struct batch_shape shape)
{
	if (stream->uneven)
		return load_pieces(stream->line, device, uneven_size(shape.buffer_size),
				   shape.buffers);
	return load_repeated(stream->line, device, shape.buffer_size, shape.buffers);
}

static struct batch load(const struct stream *stream, struct batch_shape shape)
{
	struct batch batch;
	int device;

	if (stream->device)
		return load_from(stream, *stream->device, shape);
	device = open_stream(stream->line, (struct yesdev_config){});
	batch = load_from(stream, device, shape);
	if (device >= 0)
		close(device);
	return batch;
}

static void unload(struct loaded_batch *loaded)
{
	free_batch(&loaded->batch);
	*loaded = (struct loaded_batch){};
}

static struct batch_shape shape_for(const struct pipe_writer *writer, enum queue_level level,
				    size_t max_buffers)
{
	return (struct batch_shape){
		.buffer_size = buffer_size_for(level, writer->output_slots, getpagesize()),
		.buffers = MIN(writer->output_slots, max_buffers),
	};
}

static bool has_shape(const struct loaded_batch *loaded, struct batch_shape shape)
{
	return loaded->shape.buffer_size == shape.buffer_size &&
	       loaded->shape.buffers == shape.buffers;
}

/* A load that fails is not tried again until another shape is wanted. */
static void reload_if_needed(struct pipe_writer *writer, struct loaded_batch *loaded,
			     struct batch_shape shape)
{
	double start;

	if (has_shape(loaded, shape))
		return;
	start = now();
	unload(loaded);
	if (line_fits(writer->stream->line, shape.buffer_size, writer->max_slots))
		loaded->batch = load(writer->stream, shape);
	loaded->shape = shape;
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
 * The driver cannot refuse the references that tee() makes, so we ask it for room before each
 * round. A round may then take its count past the limit by one batch. But that count includes our
 * batch, which is in no reader's pipe, so the readers' pipes together still stay within the limit.
 */
static bool prepare_large_round(struct pipe_writer *writer)
{
	size_t max_buffers = writer->max_slots;
	struct batch_shape shape;
	size_t needed = 1;

	if (writer->was_refused)
		max_buffers = MIN(max_buffers, CROWDED_SLOTS);
	shape = shape_for(writer, QUEUE_LARGE_BUFFERS, max_buffers);
	/* A new batch needs room both for itself and for one round. */
	if (!has_shape(&writer->large, shape)) {
		unload(&writer->large);
		needed = 2 * shape.buffers * YESDEV_SHARED_CACHE_MAX;
	}
	if (ask_for_room(writer) < needed) {
		writer->was_refused = true;
		return false;
	}
	reload_if_needed(writer, &writer->large, shape);
	return writer->large.batch.size;
}

static enum queue_level level_of_small_batch(const struct pipe_writer *writer)
{
	if (writer->demand.level == QUEUE_LARGE_BUFFERS)
		return QUEUE_DEEP;
	/*
	 * A stream that fits the pipe's nominal size must not wait for the reader. It might with
	 * one page in each slot, because whole lines seldom fill a page exactly.
	 */
	if (writer->stream->length <= writer->output_slots * getpagesize())
		return QUEUE_SHALLOW;
	return writer->demand.level;
}

static void start_round(struct pipe_writer *writer)
{
	struct stream *stream = writer->stream;
	enum queue_level level = writer->demand.level;
	bool is_deep = level == QUEUE_DEEP || level == QUEUE_LARGE_BUFFERS;
	/* The largest uneven buffers still fit a CPU's cache, so any fast reader may have them. */
	bool wants_large = stream->uneven ? is_deep : level == QUEUE_LARGE_BUFFERS;

	if (is_deep)
		enlarge_output(writer);
	if (writer->rounds++ % ROUNDS_PER_SIZE_CHECK == 0 || level != writer->round_level)
		writer->output_slots = count_slots(stream->output) ?: writer->output_slots;

	reload_if_needed(writer, &writer->small,
			 shape_for(writer, level_of_small_batch(writer), writer->max_slots));
	/* The top level needs this speed, and is of use only with the device's large buffers. */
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

static bool round_is_over(const struct pipe_writer *writer)
{
	const struct batch *batch = &writer->current->batch;

	/* A staged round ends exactly when the staging pipe is empty, however much that held. */
	if (is_staged(batch))
		return !batch->staging.size;
	return writer->stream->position >= writer->round_end ||
	       writer->demand.level != writer->round_level;
}

static int send_some(struct pipe_writer *writer)
{
	struct stream *stream = writer->stream;
	struct batch *batch = &writer->current->batch;
	uint64_t start = stream->position;
	size_t wanted = batch->staging.size ?: batch->size;
	size_t slots = MIN(writer->output_slots, writer->max_slots);
	size_t pipeful = batch->size / batch->buffers * slots;
	int error;

	if (writer->current == &writer->large && !is_staged(batch))
		wanted = writer->round_end - start;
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
