// SPDX-License-Identifier: GPL-2.0-only
/*
 * The limit on large pipe buffers, which are those of more than YESDEV_SMALL_BUFFER
 * bytes. yesdev.c includes this file.
 *
 * The kernel counts a pipe's bytes in an int, which 2048 buffers of 1 MiB would
 * overflow. Checking the pipe that we splice into is not enough, because a relay
 * can move the buffers on to a larger one. But every buffer in every pipe holds a
 * reference to its cache, so we hand out large buffers only while the reference
 * counts are low. One pipe can hold buffers of several caches, so all the caches
 * share one limit.
 *
 * A reference count does not show the size of a buffer. The default pattern's
 * small buffers refer to a separate cache, so they never count against the limit.
 * A custom pattern has only one cache, so its small buffers do count, each as a
 * full cache: from when the stream is given a large buffer until yes_large_room()
 * finds that no buffer refers to the cache any more.
 *
 * The limit never refuses a small buffer. With pages of 4 KiB, a pipe of 64 MiB
 * has 16384 slots, and holds 1 GiB in small buffers. If 1024 of its slots have
 * large buffers instead, it holds 1024 + 960 = 1984 MiB, which is below 2 GiB.
 */

#include <linux/list.h>
#include <linux/spinlock.h>

#define YES_LARGE_LIMIT		SZ_1G
/* yes_large_room() walks these streams under a spinlock, so their number must be bounded. */
#define YES_MAX_LARGE_STREAMS	64

/* The streams with a private cache that may have large buffers in pipes or sockets. */
static LIST_HEAD(yes_large_streams);
/* Protects yes_large_streams, and the large_node of every stream. */
static DEFINE_SPINLOCK(yes_large_lock);

/* Returns the number of references that pipes and sockets hold, which excludes the driver's own. */
static s64 yes_cache_references(const struct yes_cache *cache)
{
	return page_count(cache->page) - 1;
}

/*
 * Returns how many more bytes may be handed out in large buffers, or a negative number if the
 * limit is exceeded. Each reference counts as a cache of the maximum size.
 *
 * This also drops from yes_large_streams each stream whose cache is no longer in any pipe.
 * @candidate is NULL, or a stream with a private cache that wants a large buffer. Its references
 * are counted too, and it is added to yes_large_streams if the limits allow that.
 */
static s64 yes_large_room(struct yes_stream *candidate)
{
	s64 shared_references = yes_cache_references(&yes_default_stream.cache);
	s64 room = YES_LARGE_LIMIT - shared_references * YESDEV_SHARED_CACHE_MAX;
	struct yes_stream *stream, *next;
	unsigned int count = 0;

	/* Fast path: no lock is needed while only the default pattern has large buffers. */
	if (!candidate && list_empty(&yes_large_streams))
		return room;

	spin_lock(&yes_large_lock);
	list_for_each_entry_safe(stream, next, &yes_large_streams, large_node) {
		s64 references = yes_cache_references(&stream->cache);

		if (references)
			count++;
		else
			list_del_init(&stream->large_node);
		room -= references * YESDEV_PRIVATE_CACHE_MAX;
	}
	if (candidate && list_empty(&candidate->large_node)) {
		room -= yes_cache_references(&candidate->cache) * YESDEV_PRIVATE_CACHE_MAX;
		/* If the list is full, there is no room for this stream. */
		if (count == YES_MAX_LARGE_STREAMS)
			room = -1;
		if (room >= 0)
			list_add(&candidate->large_node, &yes_large_streams);
	}
	spin_unlock(&yes_large_lock);
	return room;
}

/* Takes a reference to the cache for a large buffer. Returns false if the limit forbids one. */
static bool yes_large_try_get(struct yes_stream *stream)
{
	struct yes_stream *candidate = stream->flags & YESDEV_PATTERN ? stream : NULL;

	/* Take the reference before checking, so that concurrent calls cannot all pass. */
	if (!try_get_page(stream->cache.page))
		return false;
	/*
	 * Order our increment before reading the counts. Pairs with the same barrier in a
	 * concurrent call, so that at least one of the two sees the other's reference.
	 */
	smp_mb__after_atomic();
	if (yes_large_room(candidate) >= 0)
		return true;
	put_page(stream->cache.page);
	return false;
}

static void yes_large_untrack(struct yes_stream *stream)
{
	spin_lock(&yes_large_lock);
	list_del(&stream->large_node);
	spin_unlock(&yes_large_lock);
}
