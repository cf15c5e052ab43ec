// SPDX-License-Identifier: GPL-2.0-only
/*
 * Every reader starts with small buffers, which stay in the cache of a CPU that copies them, and
 * which the driver does not count. Only one that splices gets large ones.
 */
#include <unistd.h>

#include "flow.h"
#include "lib/clock.h"
#include "lib/device.h"
#include "lib/io.h"

#define SMALL		YESDEV_SMALL_BUFFER
#define LARGE		YESDEV_SHARED_CACHE_MAX
/* Slots come out of the user's quota, so a pipe grows only after it has been drained so often. */
#define DRAINS_TO_GROW	4
/* What was refused is asked for again after this many bytes, which fill a pipe of 64 MiB. */
#define RETRY_BYTES	(1 << 30)
/* The reader's speed and the size of its pipe, which it may change, are read this seldom. */
#define REVISIONS_PER_LOOK	8
/* A batch of large buffers halves each time that it runs out of room, down to this. */
#define CROWDED_SLOTS	64

/* A larger pipe makes a hungry reader 2.4 to 10 times as fast. */
static void grow(struct flow *flow, const struct stream *stream)
{
	flow->max_slots = stream->max_slots ?: claim_slots();
	flow->large_slots = flow->max_slots;
	flow->grow_at = flow->max_slots > FEW_SLOTS ? ENDLESS : stream->position + RETRY_BYTES;
	grow_pipe(stream->output, flow->max_slots);
	flow->credit.copy_speed = flow->credit.copy_speed ?: time_copy(flow->batch);
}

/*
 * The driver cannot refuse the references that tee() makes, so we send one batch's worth at most
 * for each time that it has room. It counts the batch itself, which so pays for that excess.
 */
static bool has_room(struct flow *flow, const struct stream *stream)
{
	size_t needed = flow->buffer_size > SMALL ? 1 : 2 * flow->large_slots * LARGE;
	struct yesdev_config config = {};
	uint32_t last_id = flow->load_id;

	/* The device is opened for each question, so that we never keep the module loaded. */
	close(open_yesdev(&config));
	flow->load_id = config.load_id ?: last_id;
	/* A new module cannot count the old one's buffers, so we wait until they have left. */
	if (config.large_room < needed || (last_id && last_id != config.load_id))
		return false;
	if (flow->buffer_size > SMALL)
		flow->allowed = stream->position + flow->batch.size;
	return true;
}

static size_t choose_size(struct flow *flow, const struct stream *stream, size_t slots)
{
	size_t page = getpagesize();
	size_t small = MAX(MIN(flow->small_size, MAX_QUEUED / MAX(slots, 1)), page);
	size_t large = MIN(LARGE, MAX_QUEUED_TO_SPLICE / MAX(slots, 1));

	if (!flow->credit.splices || flow->max_slots <= FEW_SLOTS || large <= SMALL ||
	    stream->line.size > YESDEV_PATTERN_MAX || stream->position < flow->large_at)
		return small;
	if (stream->position < flow->allowed && flow->buffer_size > SMALL)
		return large;
	if (has_room(flow, stream))
		return large;
	flow->large_at = stream->position + RETRY_BYTES;
	flow->large_slots = MAX(flow->large_slots / 2, CROWDED_SLOTS);
	return small;
}

void revise(struct flow *flow, const struct stream *stream)
{
	size_t max_slots = flow->max_slots, slots = flow->slots, size, most;
	bool grows = slots && stream->position >= flow->grow_at;

	if (grows)
		grow(flow, stream);
	if (grows || flow->revisions++ % REVISIONS_PER_LOOK == 0) {
		slots = count_slots(stream->output);
		if (flow->credit.copy_speed)
			update_credit(&flow->credit, now(), stream->position);
	}
	size = choose_size(flow, stream, slots);
	/* A batch of pieces is the same for any pipe. */
	if (size == flow->buffer_size &&
	    (!flow->batch.repeats || (slots == flow->slots && max_slots == flow->max_slots)))
		return;

	if (!max_slots) {
		flow->max_slots = stream->max_slots ?: FEW_SLOTS;
		flow->grow_at = slots ? stream->position + DRAINS_TO_GROW * slots * size : ENDLESS;
	}
	most = size > SMALL ? flow->large_slots : flow->max_slots;
	close(flow->batch.fd);
	flow->batch = slots && !stream->uneven ? load_repeats(stream, size, MIN(slots, most)) :
						 NO_BATCH;
	if (!flow->batch.size)
		flow->batch = load_pieces(stream, size);
	flow->buffer_size = size;
	flow->slots = slots;
	flow->allowed = size > SMALL ? stream->position : ENDLESS;
}
