// SPDX-License-Identifier: GPL-2.0-only
/*
 * The limit on large buffers. This is a part of yesdev.c.
 *
 * The kernel counts a pipe's bytes in an int, which 2048 buffers of 1 MiB would
 * overflow. That pipe may be a relay's, which we never see. But the reference
 * counts of the caches see every buffer in every pipe, so we hand out large
 * buffers only while those counts are low. One pipe can hold buffers of several
 * caches, so they all share one limit.
 *
 * Small buffers are not counted. A pipe of 64 MiB holds 1 GiB of them, and with
 * all the large ones in some of its slots, 1984 MiB.
 */

#include <linux/list.h>
#include <linux/spinlock.h>

#define YES_LARGE_LIMIT		SZ_1G
/* A splice looks at each of these, so users must not decide how many there are. */
#define YES_LARGE_STREAMS	64

/* These are the streams with a private cache that may have large buffers out. */
static LIST_HEAD(yes_large_streams);
static DEFINE_SPINLOCK(yes_large_lock);

/* One of the references is our own. */
static s64 yes_buffers_out(const struct yes_cache *cache)
{
	return page_count(cache->page) - 1;
}

/*
 * Returns how many more bytes may go out, once @joining is counted too, if it is given. Each
 * buffer counts as a full cache, whatever its size.
 */
static s64 yes_large_room(struct yes_stream *joining)
{
	s64 room = YES_LARGE_LIMIT - yes_buffers_out(&yes_default.cache) * YESDEV_SHARED_CACHE_MAX;
	struct yes_stream *stream, *next;
	unsigned int count = 0;

	/* The default pattern alone takes no lock. */
	if (!joining && list_empty(&yes_large_streams))
		return room;

	spin_lock(&yes_large_lock);
	list_for_each_entry_safe(stream, next, &yes_large_streams, large_node) {
		s64 out = yes_buffers_out(&stream->cache) * YESDEV_PRIVATE_CACHE_MAX;

		if (out)
			count++;
		else
			list_del_init(&stream->large_node);
		room -= out;
	}
	if (joining && list_empty(&joining->large_node)) {
		room -= yes_buffers_out(&joining->cache) * YESDEV_PRIVATE_CACHE_MAX;
		if (count == YES_LARGE_STREAMS)
			room = -1;
		if (room >= 0)
			list_add(&joining->large_node, &yes_large_streams);
	}
	spin_unlock(&yes_large_lock);
	return room;
}

/* Takes a reference for a large buffer. It comes first, so that a rival's count includes it. */
static bool yes_large_get(struct yes_stream *stream)
{
	if (!try_get_page(stream->cache.page))
		return false;
	smp_mb__after_atomic();	/* pairs with itself, in that rival */
	if (yes_large_room(stream->flags & YESDEV_PATTERN ? stream : NULL) >= 0)
		return true;
	put_page(stream->cache.page);
	return false;
}

static void yes_large_forget(struct yes_stream *stream)
{
	spin_lock(&yes_large_lock);
	list_del(&stream->large_node);
	spin_unlock(&yes_large_lock);
}
