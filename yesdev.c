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
#include <linux/slab.h>
#include <linux/splice.h>
#include <linux/uaccess.h>
#include <linux/uio.h>

#include "yesdev.h"

#define YES_SHARED_CACHE_SIZE	SZ_1M
/* One byte queued in a pipe pins a whole cache, and any user can make these. */
#define YES_PRIVATE_CACHE_SIZE	SZ_256K

#define YES_POS_MAX		((loff_t)YESDEV_LENGTH_MAX)
#define YES_CONFIG_SIZE_VER0	offsetofend(struct yesdev_config, cache_size)

/* The most that is copied between two chances to take a signal. */
#define YES_COPY_CHUNK		SZ_64K

struct yes_cache {
	struct page *page;
	u32 size;		/* a multiple of pattern_size */
	u32 pattern_size;
};

/* Never changed once a file points to it, so readers need no lock. */
struct yes_stream {
	struct yes_cache cache;		/* its own with YESDEV_PATTERN, else the default's */
	u32 flags;
	u32 buffer_size;
};

struct yes_file {
	/* NULL until the file is configured or used, whichever comes first. */
	const struct yes_stream *stream;
};

static struct yes_stream yes_default __ro_after_init;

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

	/* Never served, but a consumer that overran a buffer should find no secrets. */
	memset(bytes + cache->size, 0, page_size(cache->page) - cache->size);
}

/* Where in the cache, and in the pattern, the stream's byte @pos is found. */
static u32 yes_cache_offset(const struct yes_cache *cache, u64 pos)
{
	return do_div(pos, cache->pattern_size);
}

/* The stream that the file would serve now. */
static const struct yes_stream *yes_peek_stream(struct yes_file *yf)
{
	/* Pairs with the cmpxchg() in yes_set_config(), which publishes a filled cache. */
	return smp_load_acquire(&yf->stream) ?: &yes_default;
}

/* The stream that the file serves from now on: it can no longer be configured. */
static const struct yes_stream *yes_use_stream(struct yes_file *yf)
{
	if (!READ_ONCE(yf->stream))
		cmpxchg(&yf->stream, NULL, &yes_default);
	return yes_peek_stream(yf);
}

static ssize_t yes_read_iter(struct kiocb *iocb, struct iov_iter *to)
{
	const struct yes_stream *stream = yes_use_stream(iocb->ki_filp->private_data);
	const struct yes_cache *cache = &stream->cache;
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
	const struct yes_stream *stream = yes_use_stream(file->private_data);
	size_t done = 0;

	while (done < count) {
		ssize_t added = yes_add_buffer(pipe, &stream->cache, *ppos + done, count - done);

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

static int yes_check_config(const struct yesdev_config *config)
{
	if (config->flags & ~YESDEV_PATTERN)
		return -EINVAL;
	if (config->flags & YESDEV_PATTERN) {
		if (!config->pattern_size)
			return -EINVAL;
		if (config->pattern_size > YESDEV_PATTERN_MAX)
			return -EMSGSIZE;
	}
	return 0;
}

static int yes_cache_from_user(struct yes_cache *cache, const void __user *pattern, u32 size)
{
	int err;

	err = yes_cache_alloc(cache, size, YES_PRIVATE_CACHE_SIZE, GFP_KERNEL_ACCOUNT);
	if (err)
		return err;
	if (copy_from_user(page_address(cache->page), pattern, size)) {
		put_page(cache->page);
		return -EFAULT;
	}
	yes_cache_fill(cache);
	return 0;
}

static const struct yes_stream *yes_stream_create(const struct yesdev_config *config)
{
	struct yes_stream *stream;
	int err;

	stream = kmemdup(&yes_default, sizeof(*stream), GFP_KERNEL_ACCOUNT);
	if (!stream)
		return ERR_PTR(-ENOMEM);

	if (config->flags & YESDEV_PATTERN) {
		err = yes_cache_from_user(&stream->cache, u64_to_user_ptr(config->pattern),
					  config->pattern_size);
		if (err) {
			kfree(stream);
			return ERR_PTR(err);
		}
	}

	stream->flags = config->flags;
	stream->buffer_size = stream->cache.size;
	return stream;
}

static void yes_stream_destroy(const struct yes_stream *stream)
{
	if (stream->flags & YESDEV_PATTERN)
		put_page(stream->cache.page);
	kfree(stream);
}

static int yes_set_config(struct yes_file *yf, const struct yesdev_config *config)
{
	const struct yes_stream *stream, *earlier;
	int err;

	err = yes_check_config(config);
	if (err)
		return err;
	stream = yes_stream_create(config);
	if (IS_ERR(stream))
		return PTR_ERR(stream);

	/* This alone settles a race with the first use, or with another configuration. */
	earlier = cmpxchg(&yf->stream, NULL, stream);
	if (!earlier)
		return 0;
	yes_stream_destroy(stream);
	return earlier == &yes_default ? -EBUSY : -EALREADY;
}

static int yes_get_config(struct yes_file *yf, const struct yesdev_config *request,
			  void __user *arg, size_t size)
{
	const struct yes_stream *stream = yes_peek_stream(yf);
	const struct yesdev_config config = {
		.magic		= YESDEV_MAGIC,
		.flags		= stream->flags,
		.pattern_size	= stream->cache.pattern_size,
		.pattern	= request->pattern,
		.buffer_size	= stream->buffer_size,
		.cache_size	= stream->cache.size,
	};

	if (config.pattern &&
	    copy_to_user(u64_to_user_ptr(config.pattern), page_address(stream->cache.page),
			 min(config.pattern_size, request->pattern_size)))
		return -EFAULT;

	/* Whatever follows in a longer structure has been checked to be zero. */
	return copy_to_user(arg, &config, min(size, sizeof(config))) ? -EFAULT : 0;
}

/* The size in an ioctl number is that of the caller's structure, whichever version it has. */
#define YES_UNSIZED(cmd)	((cmd) & ~IOCSIZE_MASK)

static long yes_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	bool set = YES_UNSIZED(cmd) == YES_UNSIZED(YESDEV_SET_CONFIG);
	void __user *argp = (void __user *)arg;
	size_t size = _IOC_SIZE(cmd);
	struct yesdev_config config;
	int err;

	if (!set && YES_UNSIZED(cmd) != YES_UNSIZED(YESDEV_GET_CONFIG))
		return -ENOTTY;
	if (size < YES_CONFIG_SIZE_VER0)
		return -EINVAL;
	err = copy_struct_from_user(&config, sizeof(config), argp, size);
	if (err)
		return err;

	if (set)
		return yes_set_config(file->private_data, &config);
	return yes_get_config(file->private_data, &config, argp, size);
}

static int yes_open(struct inode *inode, struct file *file)
{
	struct yes_file *yf;

	/* The node's mode does not stop root. */
	if (file->f_mode & FMODE_WRITE)
		return -EACCES;

	yf = kzalloc(sizeof(*yf), GFP_KERNEL_ACCOUNT);
	if (!yf)
		return -ENOMEM;
	file->private_data = yf;
	return 0;
}

static int yes_release(struct inode *inode, struct file *file)
{
	struct yes_file *yf = file->private_data;
	const struct yes_stream *stream = yes_peek_stream(yf);

	if (stream != &yes_default)
		yes_stream_destroy(stream);
	kfree(yf);
	return 0;
}

static const struct file_operations yes_fops = {
	.owner		= THIS_MODULE,
	.open		= yes_open,
	.release	= yes_release,
	.llseek		= yes_llseek,
	.read_iter	= yes_read_iter,
	.splice_read	= yes_splice_read,
	.poll		= yes_poll,
	.unlocked_ioctl	= yes_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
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
	struct yes_cache *cache = &yes_default.cache;
	int err;

	err = yes_cache_alloc(cache, sizeof(pattern), YES_SHARED_CACHE_SIZE, GFP_KERNEL);
	if (err)
		return err;
	memcpy(page_address(cache->page), pattern, sizeof(pattern));
	yes_cache_fill(cache);
	yes_default.buffer_size = cache->size;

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
	put_page(yes_default.cache.page);
}
module_exit(yes_exit);

MODULE_DESCRIPTION("An endless, zero-copy stream of \"y\" lines at /dev/yes");
MODULE_LICENSE("GPL");
MODULE_VERSION(YESDEV_VERSION);
