// SPDX-License-Identifier: GPL-2.0-only
/*
 * The limit on buffers that are larger than a page. This is a part of yesdev.c.
 *
 * The kernel counts a pipe's bytes in an int, which 2048 buffers of 1 MiB would
 * overflow. That pipe may be a relay's, which we never see. But the reference
 * counts of the caches see every buffer in every pipe, so we hand out large
 * buffers only while those counts are low. One pipe can hold buffers of several
 * caches, so they all share one limit.
 */

#include <linux/list.h>
#include <linux/mutex.h>

#define YES_LARGE_LIMIT		SZ_1G

/* These are the streams with a private cache that may have large buffers out. */
static LIST_HEAD(yes_large_streams);
static DEFINE_MUTEX(yes_large_lock);

/* One of the references is our own. */
static s64 yes_buffers_out(const struct yes_cache *cache)
{
	return page_count(cache->page) - 1;
}

/* Returns how many more bytes may go out. Each buffer counts as a full cache, whatever its size. */
static u32 yes_large_room(void)
{
	s64 room = YES_LARGE_LIMIT - yes_buffers_out(&yes_default.cache) * YESDEV_SHARED_CACHE_MAX;
	struct yes_stream *stream, *next;

	/* The default pattern alone takes no lock. */
	if (list_empty(&yes_large_streams))
		return max_t(s64, room, 0);

	mutex_lock(&yes_large_lock);
	list_for_each_entry_safe(stream, next, &yes_large_streams, large_node) {
		s64 out = yes_buffers_out(&stream->cache) * YESDEV_PRIVATE_CACHE_MAX;

		if (!out)
			list_del_init(&stream->large_node);
		room -= out;
		/* So the lock is held for 4096 busy streams at most. */
		if (room <= 0)
			break;
	}
	mutex_unlock(&yes_large_lock);
	return max_t(s64, room, 0);
}

/* Call this once @stream has a large buffer in a pipe that is locked, so that it stays listed. */
static void yes_large_remember(struct yes_stream *stream)
{
	mutex_lock(&yes_large_lock);
	list_move(&stream->large_node, &yes_large_streams);
	mutex_unlock(&yes_large_lock);
}

static void yes_large_forget(struct yes_stream *stream)
{
	mutex_lock(&yes_large_lock);
	list_del(&stream->large_node);
	mutex_unlock(&yes_large_lock);
}
