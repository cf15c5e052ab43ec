// SPDX-License-Identifier: GPL-2.0-only
/*
 * Per-user accounting of the memory in private caches. yesdev.c includes this file.
 *
 * An orphan is a stream whose file is closed while a pipe or socket still holds
 * its cache. The driver gets no callback when they drop their references. So the
 * orphan keeps its own reference and its charge, and a delayed work item, the
 * reaper, frees it once that reference is the only one left.
 */

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

/* Users control the number of orphans, so drop the lock after examining this many. */
#define YES_REAP_BATCH		16

static unsigned int user_soft_mib = 32;
module_param(user_soft_mib, uint, 0644);
MODULE_PARM_DESC(user_soft_mib,
		 "Per-user soft limit in MiB, or 0 for none. Above it, new caches get the minimum size");

static unsigned int user_hard_mib = 256;
module_param(user_hard_mib, uint, 0644);
MODULE_PARM_DESC(user_hard_mib,
		 "Per-user hard limit in MiB, or 0 for none. Above it, new custom patterns fail with EDQUOT");

/* Protects yes_pages_by_user, yes_orphans and yes_orphan_count. */
static DEFINE_MUTEX(yes_budget_lock);
static DEFINE_XARRAY(yes_pages_by_user);
static LIST_HEAD(yes_orphans);
static unsigned long yes_orphan_count;

/* The head page of every private cache, indexed by PFN. The XArray's own lock protects it. */
static DEFINE_XARRAY(yes_private_caches);

/* Returns whether the compound page @head is one of the driver's caches. */
static bool yes_is_any_cache(struct page *head)
{
	return head == yes_default_stream.cache.page || head == yes_small_cache.page ||
	       xa_load(&yes_private_caches, page_to_pfn(head));
}

static unsigned long yes_user_pages(uid_t user)
{
	return xa_to_value(xa_load(&yes_pages_by_user, user));
}

/* Only adding an entry allocates memory, so this can fail only for a user with no pages yet. */
static int yes_set_user_pages(uid_t user, unsigned long pages)
{
	/* Storing NULL erases the entry. */
	void *entry = pages ? xa_mk_value(pages) : NULL;

	return xa_err(xa_store(&yes_pages_by_user, user, entry, GFP_KERNEL));
}

static void yes_uncharge(struct yes_stream *stream, u32 pages)
{
	lockdep_assert_held(&yes_budget_lock);

	yes_set_user_pages(stream->owner, yes_user_pages(stream->owner) - pages);
	stream->charged_pages -= pages;
}

static void yes_stream_free(struct yes_stream *stream)
{
	yes_large_untrack(stream);
	yes_uncharge(stream, stream->charged_pages);
	if (stream->cache.page) {
		xa_erase(&yes_private_caches, page_to_pfn(stream->cache.page));
		put_page(stream->cache.page);
	}
	kfree(stream);
}

/*
 * Returns whether a pipe or socket refers to the cache. Once the stream's file is closed, a false
 * result is final: there is nothing left from which to take a new reference.
 */
static bool yes_cache_in_use(const struct yes_cache *cache)
{
	return cache->page && page_count(cache->page) > 1;
}

/* Frees the unused orphans among the first few, and moves the others to the tail of the list. */
static void yes_reap_batch(void)
{
	struct yes_stream *stream;
	unsigned int count;

	lockdep_assert_held(&yes_budget_lock);

	for (count = min_t(unsigned long, yes_orphan_count, YES_REAP_BATCH); count; count--) {
		stream = list_first_entry(&yes_orphans, struct yes_stream, orphan_node);
		list_move_tail(&stream->orphan_node, &yes_orphans);
		if (!yes_cache_in_use(&stream->cache)) {
			list_del(&stream->orphan_node);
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
 * As with the limits on pipes, CAP_SYS_RESOURCE exempts the caller. The check is not audited,
 * because the caller did not ask for a privileged operation.
 */
static bool yes_over_limit(unsigned long pages, unsigned int limit_mib)
{
	u64 limit_pages = (u64)limit_mib * (SZ_1M / PAGE_SIZE);

	if (!limit_mib || pages <= limit_pages)
		return false;
	return !ns_capable_noaudit(&init_user_ns, CAP_SYS_RESOURCE);
}

/*
 * Charges the caller for a cache of @max_size bytes. If that would exceed either limit, charges for
 * the smallest cache that holds the pattern. Returns -EDQUOT if even that exceeds the hard limit.
 */
static int yes_budget_charge(struct yes_stream *stream, u32 pattern_size, u32 max_size)
{
	uid_t user = from_kuid(&init_user_ns, current_uid());
	unsigned int soft_mib = READ_ONCE(user_soft_mib);
	unsigned int hard_mib = READ_ONCE(user_hard_mib);
	u32 pages = max_size >> PAGE_SHIFT;
	unsigned long held;
	int err = -EDQUOT;

	mutex_lock(&yes_budget_lock);
	/* Reap here too, so that short-lived orphans do not use up the budget between runs. */
	yes_reap_batch();
	held = yes_user_pages(user);
	if (yes_over_limit(held + pages, min_not_zero(soft_mib, hard_mib)))
		pages = 1 << get_order(pattern_size);
	if (!yes_over_limit(held + pages, hard_mib))
		err = yes_set_user_pages(user, held + pages);
	mutex_unlock(&yes_budget_lock);
	if (err)
		return err;

	stream->owner = user;
	stream->charged_pages = pages;
	return 0;
}

/*
 * Registers the cache that was allocated. In fragmented memory it may be smaller than the charge,
 * so the excess is uncharged.
 */
static int yes_budget_commit(struct yes_stream *stream)
{
	struct page *page = stream->cache.page;

	mutex_lock(&yes_budget_lock);
	yes_uncharge(stream, stream->charged_pages - compound_nr(page));
	mutex_unlock(&yes_budget_lock);
	return xa_insert(&yes_private_caches, page_to_pfn(page), page, YES_GFP_USER);
}

/* Frees a charged stream that no file uses, or makes it an orphan if its cache is still in use. */
static void yes_budget_release(struct yes_stream *stream)
{
	mutex_lock(&yes_budget_lock);
	if (yes_cache_in_use(&stream->cache)) {
		/*
		 * Add at the head: most orphans are short-lived, and should not wait behind another
		 * user's long-lived ones.
		 */
		list_add(&stream->orphan_node, &yes_orphans);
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

	/* Pipes and sockets may still hold these caches. Their last put_page() frees each one. */
	mutex_lock(&yes_budget_lock);
	list_for_each_entry_safe(stream, next, &yes_orphans, orphan_node) {
		yes_stream_free(stream);
		cond_resched();
	}
	mutex_unlock(&yes_budget_lock);
}
