// SPDX-License-Identifier: GPL-2.0-only
/*
 * Staying within the driver's limit on large buffers. The driver cannot refuse the references
 * that tee() makes, so we ask it how many more there may be, and stop using it when it says none.
 */
#include <sys/param.h>
#include <unistd.h>

#include "engine.h"
#include "lib/device.h"

/* Several writers may ask at once, and feed one pipe, so each takes only a part of the room. */
#define ROOM_SHARE	4
#define MAX_BUFFERS	256
/* We leave the device below the first of these, and come back above the second. */
#define LEAST_ROOM	(64 << 20)
#define AMPLE_ROOM	(512 << 20)
/* This many bytes go by other means before we ask again. */
#define RETRY_BYTES	(1 << 30)

/* The device is opened for each question, so that we never keep the module from unloading. */
static struct yesdev_config ask_driver(void)
{
	struct yesdev_config config = {};

	close(open_yesdev(&config));
	return config;
}

static void extend(struct stream *stream, size_t room)
{
	size_t cache = is_default_line(stream->line) ? YESDEV_SHARED_CACHE_MAX :
						       YESDEV_PRIVATE_CACHE_MAX;

	stream->ask_at = stream->position + (stream->large ?
						     MIN(room / ROOM_SHARE, MAX_BUFFERS * cache) :
						     RETRY_BYTES);
}

static void request_large_buffers(struct stream *stream)
{
	struct yesdev_config config = ask_driver();

	/* A user's many small pipelines would leave no room for the few fast ones. */
	stream->large = config.large_room >= LEAST_ROOM && stream->max_slots > FEW_SLOTS;
	stream->load_id = config.load_id;
	stream->reloading = false;
	extend(stream, config.large_room);
}

int send_by_reference(struct stream *stream, int (*method)(struct stream *))
{
	int error;

	stream->max_slots = stream->max_slots ?: claim_slots();
	do {
		request_large_buffers(stream);
		error = method(stream);
	} while (stream->reloading && goes_on(stream, error));
	return error;
}

void forgo_large_buffers(struct stream *stream)
{
	stream->ask_at = stream->large ? ENDLESS : stream->ask_at;
	stream->large = false;
}

bool must_reload(struct stream *stream)
{
	struct yesdev_config config;

	if (stream->position < stream->ask_at)
		return false;
	config = ask_driver();
	if (stream->large)
		stream->reloading = config.large_room < LEAST_ROOM ||
				    config.load_id != stream->load_id;
	else
		stream->reloading = config.large_room >= AMPLE_ROOM &&
				    stream->max_slots > FEW_SLOTS;
	stream->crowded |= stream->reloading;
	extend(stream, config.large_room);
	return stream->reloading;
}
