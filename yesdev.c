// SPDX-License-Identifier: GPL-2.0-only
/*
 * /dev/yes: an endless "y\n", served from pages that are filled once.
 *
 * Byte i of the stream is pattern[i % pattern_size]. A cache is one compound
 * page of whole copies of the pattern, never written after it is filled.
 * read() copies from it, and splice() hands out references to it.
 */

#include <linux/fs.h>
#include <linux/gfp.h>
#include <linux/math64.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/pipe_fs_i.h>
#include <linux/poll.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/splice.h>
#include <linux/uio.h>

#define YES_SHARED_CACHE_SIZE	SZ_1M
#define YES_POS_MAX		((loff_t)BIT_ULL(62))

/* The most that is copied between two chances to take a signal. */
#define YES_COPY_CHUNK		SZ_64K

struct yes_cache {
	struct page *page;
	u32 size;		/* a multiple of pattern_size */
	u32 pattern_size;
};

static struct yes_cache yes_shared_cache __ro_after_init;

/* The caller puts the pattern at the start, then calls yes_cache_fill(). */
static int yes_cache_alloc(struct yes_cache *cache, u32 pattern_size, u32 max_size, gfp_t gfp)
{
	int order;

	/* A smaller cache is only slower, so no size is worth a struggle. */
	gfp |= __GFP_COMP | __GFP_NORETRY | __GFP_NOWARN;

	for (order = get_order(max_size); order >= get_order(pattern_size); order--) {
		cache->page = alloc_pages(gfp, order);
		if (cache->page) {
			cache->size = rounddown(page_size(cache->page), pattern_size);
			cache->pattern_size = pattern_size;
			return 0;
		}
	}
	return -ENOMEM;
}

static void yes_cache_fill(const struct yes_cache *cache)
{
	char *bytes = page_address(cache->page);
	u32 filled;

	for (filled = cache->pattern_size; filled < cache->size; filled *= 2)
		memcpy(bytes + filled, bytes, min(filled, cache->size - filled));
}

/* Where in the cache, and in the pattern, the stream's byte @pos is found. */
static u32 yes_cache_offset(const struct yes_cache *cache, u64 pos)
{
	return do_div(pos, cache->pattern_size);
}

static ssize_t yes_read_iter(struct kiocb *iocb, struct iov_iter *to)
{
	const struct yes_cache *cache = &yes_shared_cache;
	size_t count = iov_iter_count(to), done = 0;

	while (done < count) {
		u32 offset = yes_cache_offset(cache, iocb->ki_pos + done);
		size_t chunk = min_t(size_t, count - done, YES_COPY_CHUNK);
		size_t copied;

		chunk = min_t(size_t, chunk, cache->size - offset);
		copied = copy_to_iter(page_address(cache->page) + offset, chunk, to);
		done += copied;
		if (!done)
			return -EFAULT;
		if (copied < chunk || signal_pending(current))
			break;
		cond_resched();
	}

	iocb->ki_pos += done;
	return done;
}

static ssize_t yes_add_buffer(struct pipe_inode_info *pipe, const struct yes_cache *cache,
			      loff_t pos, size_t count)
{
	/*
	 * The operations are the kernel's own, so the buffer can outlive this
	 * module. They forbid stealing the page, and with no flags set, no
	 * write to the pipe is merged into it.
	 */
	struct pipe_buffer buf = {
		.ops = &nosteal_pipe_buf_ops,
		.page = cache->page,
		.offset = yes_cache_offset(cache, pos),
	};

	buf.len = min_t(size_t, count, cache->size - buf.offset);

	/* Users decide how many references there are. */
	if (!try_get_page(buf.page))
		return -ENOMEM;
	return add_to_pipe(pipe, &buf);
}

static ssize_t yes_splice_read(struct file *file, loff_t *ppos, struct pipe_inode_info *pipe,
			       size_t count, unsigned int flags)
{
	size_t done = 0;

	while (done < count) {
		ssize_t added = yes_add_buffer(pipe, &yes_shared_cache, *ppos + done, count - done);

		if (added < 0) {
			if (!done)
				return added;
			break;
		}
		done += added;
	}

	*ppos += done;
	return done;
}

/* Shells read ahead and seek back, so a seek that did nothing would tear lines. */
static loff_t yes_llseek(struct file *file, loff_t offset, int whence)
{
	return no_seek_end_llseek_size(file, offset, whence, YES_POS_MAX);
}

/* epoll refuses a file that has no poll method. */
static __poll_t yes_poll(struct file *file, poll_table *wait)
{
	return EPOLLIN | EPOLLRDNORM;
}

static int yes_open(struct inode *inode, struct file *file)
{
	/* The node's mode does not stop root. */
	if (file->f_mode & FMODE_WRITE)
		return -EACCES;
	return 0;
}

static const struct file_operations yes_fops = {
	.owner		= THIS_MODULE,
	.open		= yes_open,
	.llseek		= yes_llseek,
	.read_iter	= yes_read_iter,
	.splice_read	= yes_splice_read,
	.poll		= yes_poll,
};

static struct miscdevice yes_device = {
	.minor	= MISC_DYNAMIC_MINOR,
	.name	= "yes",
	.fops	= &yes_fops,
	.mode	= 0444,
};

static int __init yes_init(void)
{
	static const char pattern[] __initconst = { 'y', '\n' };
	struct yes_cache *cache = &yes_shared_cache;
	int err;

	err = yes_cache_alloc(cache, sizeof(pattern), YES_SHARED_CACHE_SIZE, GFP_KERNEL);
	if (err)
		return err;
	memcpy(page_address(cache->page), pattern, sizeof(pattern));
	yes_cache_fill(cache);

	err = misc_register(&yes_device);
	if (err)
		put_page(cache->page);
	return err;
}
module_init(yes_init);

static void __exit yes_exit(void)
{
	misc_deregister(&yes_device);
	/* Pipes and sockets may hold it still; the last of them frees it. */
	put_page(yes_shared_cache.page);
}
module_exit(yes_exit);

MODULE_DESCRIPTION("An endless, zero-copy stream of \"y\" lines at /dev/yes");
MODULE_LICENSE("GPL");
MODULE_VERSION(YESDEV_VERSION);
