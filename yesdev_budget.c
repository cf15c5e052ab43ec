// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each user's budget for private caches. This is a part of yesdev.c.
 *
 * An orphan is a stream whose file is closed while a pipe or socket still holds
 * its cache. Nobody tells us when that lets go, so the orphan keeps its reference
 * and its charge until the reaper finds that its reference is the last.
 */

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

/* Users decide how many orphans there are, so the lock is held for this many at most. */
#define YES_REAP_BATCH		16

static unsigned int user_soft_mib = 32;
module_param(user_soft_mib, uint, 0644);
MODULE_PARM_DESC(user_soft_mib, "MiB of caches past which a user's are small, or 0 for no limit");

static unsigned int user_hard_mib = 256;
module_param(user_hard_mib, uint, 0644);
MODULE_PARM_DESC(user_hard_mib, "MiB of caches past which a user gets none, or 0 for no limit");

/* The lock covers the three variables that follow it. */
static DEFINE_MUTEX(yes_budget_lock);
static DEFINE_XARRAY(yes_pages_by_user);
static LIST_HEAD(yes_orphans);
static unsigned long yes_orphan_count;

/* The first page of each cache that is charged to a user, by its frame number. */
static DEFINE_XARRAY(yes_private_caches);

static bool yes_is_any_cache(struct page *head)
{
	return head == yes_default.cache.page || head == yes_small.page ||
	       xa_load(&yes_private_caches, page_to_pfn(head));
}

static unsigned long yes_pages_of(uid_t user)
{
	return xa_to_value(xa_load(&yes_pages_by_user, user));
}

/* This can fail only for a user who has no pages yet. */
static int yes_set_pages_of(uid_t user, unsigned long pages)
{
	return xa_err(xa_store(&yes_pages_by_user, user, pages ? xa_mk_value(pages) : NULL,
			       GFP_KERNEL));
}

static void yes_refund(struct yes_stream *stream, u32 pages)
{
	lockdep_assert_held(&yes_budget_lock);

	yes_set_pages_of(stream->owner, yes_pages_of(stream->owner) - pages);
	stream->charged_pages -= pages;
}

static void yes_stream_free(struct yes_stream *stream)
{
	yes_large_forget(stream);
	yes_refund(stream, stream->charged_pages);
	if (stream->cache.page) {
		xa_erase(&yes_private_caches, page_to_pfn(stream->cache.page));
		put_page(stream->cache.page);
	}
	kfree(stream);
}

/* With no file left to splice from, nobody can take a new reference once ours is the last. */
static bool yes_cache_is_held(const struct yes_cache *cache)
{
	return cache->page && page_count(cache->page) > 1;
}

/* Look at the first few orphans. Those that are still held go to the back. */
static void yes_reap_batch(void)
{
	struct yes_stream *stream;
	unsigned int count;

	for (count = min_t(unsigned long, yes_orphan_count, YES_REAP_BATCH); count; count--) {
		stream = list_first_entry(&yes_orphans, struct yes_stream, orphan);
		list_move_tail(&stream->orphan, &yes_orphans);
		if (!yes_cache_is_held(&stream->cache)) {
			list_del(&stream->orphan);
			yes_orphan_count--;
			yes_stream_free(stream);
		}
	}
}

static void yes_reap_all(struct work_struct *work)
{
	unsigned long batches;

	mutex_lock(&yes_budget_lock);
	for (batches = DIV_ROUND_UP(yes_orphan_count, YES_REAP_BATCH); batches; batches--) {
		yes_reap_batch();
		mutex_unlock(&yes_budget_lock);
		cond_resched();
		mutex_lock(&yes_budget_lock);
	}
	if (yes_orphan_count)
		schedule_delayed_work(to_delayed_work(work), HZ);
	mutex_unlock(&yes_budget_lock);
}

static DECLARE_DELAYED_WORK(yes_reaper, yes_reap_all);

/*
 * As with pipes, the limits do not bind a user who could raise them. The caller
 * asked for no privilege, so a security module should log no denial.
 */
static bool yes_over_limit(unsigned long pages, unsigned int mib)
{
	return mib && pages > (u64)mib * (SZ_1M / PAGE_SIZE) &&
	       !ns_capable_noaudit(&init_user_ns, CAP_SYS_RESOURCE);
}

/* Charge the caller for a cache of @max_size, or else for the smallest that holds the pattern. */
static int yes_budget_charge(struct yes_stream *stream, u32 pattern_size, u32 max_size)
{
	uid_t user = from_kuid(&init_user_ns, current_uid());
	u32 pages = max_size >> PAGE_SHIFT;
	unsigned long held;
	int err = -EDQUOT;

	mutex_lock(&yes_budget_lock);
	/* So that short-lived orphans do not pile up until the reaper comes. */
	yes_reap_batch();
	held = yes_pages_of(user);
	if (yes_over_limit(held + pages, min_not_zero(READ_ONCE(user_soft_mib),
						      READ_ONCE(user_hard_mib))))
		pages = 1 << get_order(pattern_size);
	if (!yes_over_limit(held + pages, READ_ONCE(user_hard_mib)))
		err = yes_set_pages_of(user, held + pages);
	mutex_unlock(&yes_budget_lock);

	stream->owner = user;
	stream->charged_pages = err ? 0 : pages;
	return err;
}

/* Record the cache that was allocated. In fragmented memory it is smaller than the charge. */
static int yes_budget_settle(struct yes_stream *stream)
{
	struct page *page = stream->cache.page;

	mutex_lock(&yes_budget_lock);
	yes_refund(stream, stream->charged_pages - compound_nr(page));
	mutex_unlock(&yes_budget_lock);
	return xa_insert(&yes_private_caches, page_to_pfn(page), page, YES_GFP_USER);
}

/* Free a charged stream that no file uses: now, or once its cache is let go. */
static void yes_budget_retire(struct yes_stream *stream)
{
	mutex_lock(&yes_budget_lock);
	if (yes_cache_is_held(&stream->cache)) {
		/* Most are short-lived, and should not queue behind another user's. */
		list_add(&stream->orphan, &yes_orphans);
		yes_orphan_count++;
		schedule_delayed_work(&yes_reaper, HZ);
	} else {
		yes_stream_free(stream);
	}
	mutex_unlock(&yes_budget_lock);
}

static void yes_budget_exit(void)
{
	struct yes_stream *stream, *next;

	cancel_delayed_work_sync(&yes_reaper);

	/* Pipes and sockets may hold these caches still; the last of them frees each. */
	mutex_lock(&yes_budget_lock);
	list_for_each_entry_safe(stream, next, &yes_orphans, orphan) {
		yes_stream_free(stream);
		cond_resched();
	}
	mutex_unlock(&yes_budget_lock);
}
