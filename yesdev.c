// SPDX-License-Identifier: GPL-2.0-only
/*
 * /dev/yes: an endless "y\n", served from pages that are filled once.
 *
 * Byte i of the stream is pattern[i % pattern_size]. A cache is one compound
 * page of whole copies of the pattern, never written after it is filled.
 * read() copies from it, splice() hands out references to it, and mmap() maps
 * it read-only. yesdev.h describes how an open file gets a stream of its own,
 * which yesdev_budget.c accounts for, or a sink, which is in yesdev_sink.c.
 * yesdev_large.c keeps the references from overflowing a pipe.
 */

#include <linux/atomic.h>
#include <linux/fs.h>
#include <linux/gfp.h>
#include <linux/highmem.h>
#include <linux/log2.h>
#include <linux/math64.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/pipe_fs_i.h>
#include <linux/poll.h>
#include <linux/random.h>
#include <linux/sched/signal.h>
#include <linux/seq_file.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/splice.h>
#include <linux/uaccess.h>
#include <linux/uio.h>
#include <asm/ioctls.h>

#include "yesdev.h"

#define YES_POS_MAX		((loff_t)YESDEV_LENGTH_MAX)
#define YES_CONFIG_SIZE_VER0	offsetofend(struct yesdev_config, cache_size)

/* A read checks for signals each time that it has copied this much. */
#define YES_COPY_CHUNK		SZ_64K
/* A fault maps pages up to the next multiple of this. */
#define YES_FAULT_AROUND	(32 * PAGE_SIZE)

/* A user's small allocations fail at their cgroup's limit, and never call the OOM killer. */
#define YES_GFP_USER		(GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/*
 * Linux 7.4 removes page stealing from pipes, and nosteal_pipe_buf_ops with it. In older kernels
 * the default operations allow stealing, so yes_init() checks whichever are chosen here.
 */
#ifdef YES_HAS_NOSTEAL_OPS
#define YES_PIPE_BUF_OPS	nosteal_pipe_buf_ops
#else
#define YES_PIPE_BUF_OPS	default_pipe_buf_ops
#endif

struct yes_cache {
	struct page *page;
	u32 size;		/* a multiple of pattern_size */
	u32 pattern_size;
};

/* Only the list nodes change while a file points to a stream, so readers need no lock. */
struct yes_stream {
	struct yes_cache cache;		/* its own with YESDEV_PATTERN, else the default's */
	u32 flags;
	u32 buffer_size;
	loff_t length;			/* with YESDEV_LENGTH */
	int error;			/* is returned in place of the end of file */
	uid_t owner;			/* who pays for a cache of its own */
	u32 charged_pages;
	struct list_head orphan;
	struct list_head large_node;
};

struct yes_counter {
	atomic64_t calls;
	atomic64_t bytes;
};

struct yes_file {
	/* NULL until the file is configured or used, whichever comes first. */
	struct yes_stream *stream;
	struct yes_counter copied;
	struct yes_counter referenced;
	atomic64_t small_calls;		/* splices whose buffers were cut down */
};

static struct yes_stream yes_default __ro_after_init;
/* The default pattern's small buffers come from here, so that they are not counted as large. */
static struct yes_cache yes_small __ro_after_init;
static u32 yes_load_id __ro_after_init;
static unsigned int private_cache_size = YESDEV_PRIVATE_CACHE_MAX;

static int yes_set_private_cache_size(const char *text, const struct kernel_param *kp)
{
	unsigned int size;
	int err;

	err = kstrtouint(text, 0, &size);
	if (err)
		return err;
	if (size && (!is_power_of_2(size) || size < PAGE_SIZE || size > YESDEV_PRIVATE_CACHE_MAX))
		return -EINVAL;
	WRITE_ONCE(private_cache_size, size);
	return 0;
}
module_param_call(private_cache_size, yes_set_private_cache_size, param_get_uint,
		  &private_cache_size, 0644);
MODULE_PARM_DESC(private_cache_size,
		 "Bytes for each custom pattern: a power of two from a page to 262144, or 0 for none");

/*
 * The caller puts the pattern at the start, then calls yes_cache_fill(). @gfp must not
 * allow high memory: FUSE, virtio_console and AF_ALG map only a buffer's first page.
 */
static int yes_cache_alloc(struct yes_cache *cache, u32 pattern_size, u32 max_size, gfp_t gfp)
{
	int order;

	/* A smaller cache is only slower, so we do not retry for a large one. */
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

	/* The tail is never served, but a consumer that overran a buffer must find no secrets. */
	memset(bytes + cache->size, 0, page_size(cache->page) - cache->size);

	/* The first page is the one that user space may map. */
	flush_dcache_page(cache->page);
}

/* Returns the offset of the stream's byte @pos in the pattern, and so in the cache. */
static u32 yes_cache_offset(const struct yes_cache *cache, u64 pos)
{
	return do_div(pos, cache->pattern_size);
}

/* Returns the stream that the file would serve now. */
static struct yes_stream *yes_peek_stream(struct yes_file *yf)
{
	/* Pairs with the cmpxchg() in yes_set_config(), which publishes a filled cache. */
	return smp_load_acquire(&yf->stream) ?: &yes_default;
}

/* Returns the stream that the file serves from now on. It can no longer be configured. */
static struct yes_stream *yes_use_stream(struct yes_file *yf)
{
	if (!READ_ONCE(yf->stream))
		cmpxchg(&yf->stream, NULL, &yes_default);
	return yes_peek_stream(yf);
}

/* Returns how many of @count bytes the stream has from @pos on. */
static size_t yes_available(const struct yes_stream *stream, loff_t pos, size_t count)
{
	if (!(stream->flags & YESDEV_LENGTH))
		return count;
	return clamp_t(loff_t, stream->length - pos, 0, count);
}

/* Move past the @count bytes that a call has served, and return its result. */
static ssize_t yes_served(const struct yes_stream *stream, struct yes_counter *counter,
			  loff_t *ppos, size_t count)
{
	if (!count)
		return 0;

	atomic64_inc(&counter->calls);
	atomic64_add(count, &counter->bytes);

	/*
	 * The VFS would refuse a read that overflowed the position. Go back to
	 * the same place in the pattern, far from zero so that a reader can still
	 * seek backwards. A stream with a length never gets this far.
	 */
	*ppos += count;
	if (*ppos > YES_POS_MAX)
		*ppos = YES_POS_MAX / 2 + yes_cache_offset(&stream->cache, *ppos - YES_POS_MAX / 2);
	return count;
}

static ssize_t yes_read_iter(struct kiocb *iocb, struct iov_iter *to)
{
	struct yes_file *yf = iocb->ki_filp->private_data;
	const struct yes_stream *stream = yes_use_stream(yf);
	size_t count = yes_available(stream, iocb->ki_pos, iov_iter_count(to));
	const struct yes_cache *cache = &stream->cache;
	size_t done = 0;

	if (!count && iov_iter_count(to))
		return -stream->error;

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
		if (!(iocb->ki_flags & IOCB_NOWAIT))
			cond_resched();
		else if (need_resched())
			break;
	}

	return yes_served(stream, &yf->copied, &iocb->ki_pos, done);
}

/* Kbuild cannot link yesdev.ko from several objects if one is yesdev.o, so parts are included. */
#include "yesdev_large.c"

static const struct yes_cache *yes_small_cache(const struct yes_stream *stream)
{
	return stream->flags & YESDEV_PATTERN ? &stream->cache : &yes_small;
}

/* Returns how many of @count bytes, from the stream's @pos on, one buffer of @cache can hold. */
static size_t yes_fitting(const struct yes_cache *cache, loff_t pos, size_t count)
{
	return min_t(size_t, count, cache->size - yes_cache_offset(cache, pos));
}

/* This takes over a reference to the cache. */
static ssize_t yes_add_buffer(struct pipe_inode_info *pipe, const struct yes_cache *cache,
			      loff_t pos, size_t count)
{
	/*
	 * The operations are the kernel's own, so the buffer can outlive this
	 * module. They forbid stealing the page, and with no flags set, no
	 * write to the pipe is merged into it.
	 */
	struct pipe_buffer buf = {
		.ops = &YES_PIPE_BUF_OPS,
		.page = cache->page,
		.offset = yes_cache_offset(cache, pos),
		.len = yes_fitting(cache, pos, count),
	};

	return add_to_pipe(pipe, &buf);
}

static ssize_t yes_splice_read(struct file *file, loff_t *ppos, struct pipe_inode_info *pipe,
			       size_t count, unsigned int flags)
{
	struct yes_file *yf = file->private_data;
	struct yes_stream *stream = yes_use_stream(yf);
	const struct yes_cache *small = yes_small_cache(stream);
	size_t most = stream->buffer_size, done = 0;

	if (count && !yes_available(stream, *ppos, count))
		return -stream->error;

	count = yes_available(stream, *ppos, count);
	while (done < count) {
		size_t size = yes_fitting(&stream->cache, *ppos + done, min(count - done, most));
		ssize_t added;

		if (size <= YESDEV_SMALL_BUFFER) {
			/* Users decide how many references there are. */
			added = try_get_page(small->page) ?
				yes_add_buffer(pipe, small, *ppos + done, size) : -ENOMEM;
		} else if (yes_large_get(stream)) {
			added = yes_add_buffer(pipe, &stream->cache, *ppos + done, size);
		} else {
			most = YESDEV_SMALL_BUFFER;
			atomic64_inc(&yf->small_calls);
			continue;
		}
		if (added < 0) {
			if (!done)
				return added;
			break;
		}
		done += added;
	}

	return yes_served(stream, &yf->referenced, ppos, done);
}

/* The mapping holds the file, and so the cache, which is why it needs no page references. */
static vm_fault_t yes_fault(struct vm_fault *vmf)
{
	struct vm_area_struct *vma = vmf->vma;
	unsigned long pfn = page_to_pfn(yes_peek_stream(vma->vm_file->private_data)->cache.page);
	unsigned long addr = vmf->address;
	vm_fault_t ret;

	ret = vmf_insert_pfn(vma, addr, pfn);
	if (ret != VM_FAULT_NOPAGE)
		return ret;

	/* The next pages only save later faults, so an error there does not matter. */
	for (addr += PAGE_SIZE; addr < vma->vm_end && addr % YES_FAULT_AROUND; addr += PAGE_SIZE)
		vmf_insert_pfn(vma, addr, pfn);
	return VM_FAULT_NOPAGE;
}

static const struct vm_operations_struct yes_vm_ops = {
	.fault = yes_fault,
};

static int yes_check_mapping(struct file *file, bool writable, bool executable)
{
	const struct yes_stream *stream;

	/* The kernel gives these errors for a read-only file, and for a noexec mount. */
	if (writable)
		return -EACCES;
	if (executable)
		return -EPERM;

	/* Every page of the mapping is the cache's first, so the stream must repeat with it. */
	stream = yes_use_stream(file->private_data);
	if (PAGE_SIZE % stream->cache.pattern_size || stream->flags & YESDEV_LENGTH)
		return -ENODEV;
	return 0;
}

/* Both clear MAYWRITE: the mapping could be copy-on-write, and inserting a PFN there is a BUG. */
#ifdef YES_HAS_MMAP_PREPARE
static int yes_mmap_prepare(struct vm_area_desc *desc)
{
	vma_desc_set_flags(desc, VMA_PFNMAP_BIT, VMA_DONTEXPAND_BIT, VMA_DONTDUMP_BIT);
	vma_desc_clear_flags(desc, VMA_MAYWRITE_BIT, VMA_MAYEXEC_BIT);
	desc->vm_ops = &yes_vm_ops;
	return yes_check_mapping(desc->file, vma_desc_test_any(desc, VMA_WRITE_BIT),
				 vma_desc_test_any(desc, VMA_EXEC_BIT));
}
#else
#ifdef YES_NEEDS_VM_FLAGS_MOD	/* before Linux 6.3 */
static void vm_flags_mod(struct vm_area_struct *vma, vm_flags_t set, vm_flags_t clear)
{
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
}
#endif

static int yes_mmap(struct file *file, struct vm_area_struct *vma)
{
	int err = yes_check_mapping(file, vma->vm_flags & VM_WRITE, vma->vm_flags & VM_EXEC);

	if (err)
		return err;
	vm_flags_mod(vma, VM_PFNMAP | VM_DONTEXPAND | VM_DONTDUMP, VM_MAYWRITE | VM_MAYEXEC);
	vma->vm_ops = &yes_vm_ops;
	return 0;
}
#endif

/* Shells read ahead and seek back, so a seek that did nothing would tear lines. */
static loff_t yes_llseek(struct file *file, loff_t offset, int whence)
{
	const struct yes_stream *stream = yes_peek_stream(file->private_data);

	if (stream->flags & YESDEV_LENGTH)
		return generic_file_llseek_size(file, offset, whence, YES_POS_MAX, stream->length);
	return no_seek_end_llseek_size(file, offset, whence, YES_POS_MAX);
}

/* epoll refuses a file that has no poll method. */
static __poll_t yes_poll(struct file *file, poll_table *wait)
{
	return EPOLLIN | EPOLLRDNORM;
}

static void yes_show_counter(struct seq_file *m, const char *name, struct yes_counter *counter)
{
	seq_printf(m, "%s_calls:\t%llu\n", name, (u64)atomic64_read(&counter->calls));
	seq_printf(m, "%s_bytes:\t%llu\n", name, (u64)atomic64_read(&counter->bytes));
}

static void yes_show_fdinfo(struct seq_file *m, struct file *file)
{
	struct yes_file *yf = file->private_data;
	const struct yes_stream *stream = yes_peek_stream(yf);
	const struct yes_cache *cache = &stream->cache;

	/* %*ph stops at 64 bytes. */
	seq_printf(m, "pattern:\t%*phN\n", min(cache->pattern_size, 64U),
		   page_address(cache->page));
	seq_printf(m, "pattern_size:\t%u\n", cache->pattern_size);
	if (stream->flags & YESDEV_LENGTH)
		seq_printf(m, "length:\t%lld\n", stream->length);
	else
		seq_puts(m, "length:\tendless\n");
	if (stream->error)
		seq_printf(m, "error:\t%d\n", stream->error);
	seq_printf(m, "buffer_size:\t%u\n", stream->buffer_size);
	seq_printf(m, "cache_size:\t%u\n", cache->size);
	seq_printf(m, "cache_references:\t%lld\n", yes_buffers_out(cache) +
		   (stream->flags & YESDEV_PATTERN ? 0 : yes_buffers_out(&yes_small)));
	yes_show_counter(m, "copy", &yf->copied);
	yes_show_counter(m, "reference", &yf->referenced);
	seq_printf(m, "small_buffer_calls:\t%llu\n", (u64)atomic64_read(&yf->small_calls));
}

#include "yesdev_budget.c"
#include "yesdev_sink.c"

static bool yes_is_final_error(u64 error)
{
	/* Callers would try again for ever. io_uring turns the last of these into EAGAIN. */
	if (error == EAGAIN || error == EINTR || error == ERESTART || error == EOPNOTSUPP)
		return false;
	/* The kernel's own errors start at ERESTARTSYS. On MIPS, EDQUOT is above that. */
	return (error && error < ERESTARTSYS) || error == EDQUOT;
}

static int yes_check_config(const struct yesdev_config *config)
{
	u32 full_cache = YESDEV_SHARED_CACHE_MAX;

	if (config->flags & ~(YESDEV_PATTERN | YESDEV_LENGTH | YESDEV_BUFFER | YESDEV_ERROR))
		return -EINVAL;
	if (config->flags & YESDEV_ERROR &&
	    !(config->flags & YESDEV_LENGTH && yes_is_final_error(config->error)))
		return -EINVAL;
	if (config->flags & YESDEV_PATTERN) {
		if (!config->pattern_size)
			return -EINVAL;
		if (config->pattern_size > YESDEV_PATTERN_MAX)
			return -EMSGSIZE;
		full_cache = YESDEV_PRIVATE_CACHE_MAX;
	}
	if (config->flags & YESDEV_LENGTH && config->length > YESDEV_LENGTH_MAX)
		return -EFBIG;
	/* The bound is a full cache, so that fragmentation does not decide what is valid. */
	if (config->flags & YESDEV_BUFFER &&
	    (config->buffer_size < PAGE_SIZE || config->buffer_size > full_cache))
		return -EINVAL;
	return 0;
}

/* After a failure, yes_stream_destroy() undoes whatever was done. */
static int yes_take_pattern(struct yes_stream *stream, const void __user *pattern, u32 size)
{
	u32 max_size = READ_ONCE(private_cache_size);
	struct yes_cache *cache = &stream->cache;
	int err;

	if (!max_size)
		return -EPERM;
	if (size > max_size)
		return -EMSGSIZE;

	/* One byte left in a pipe pins the whole cache, so it is small, and charged. */
	err = yes_budget_charge(stream, size, max_size);
	if (err)
		return err;
	err = yes_cache_alloc(cache, size, stream->charged_pages << PAGE_SHIFT, GFP_KERNEL_ACCOUNT);
	if (err)
		return err;
	err = yes_budget_settle(stream);
	if (err)
		return err;
	if (copy_from_user(page_address(cache->page), pattern, size))
		return -EFAULT;
	yes_cache_fill(cache);
	return 0;
}

static void yes_stream_destroy(struct yes_stream *stream)
{
	if (stream->charged_pages)
		yes_budget_retire(stream);
	else
		kfree(stream);
}

static struct yes_stream *yes_stream_create(const struct yesdev_config *config)
{
	struct yes_stream *stream;
	int err;

	stream = kzalloc(sizeof(*stream), YES_GFP_USER);
	if (!stream)
		return ERR_PTR(-ENOMEM);

	INIT_LIST_HEAD(&stream->large_node);
	if (config->flags & YESDEV_PATTERN) {
		err = yes_take_pattern(stream, u64_to_user_ptr(config->pattern),
				       config->pattern_size);
		if (err) {
			yes_stream_destroy(stream);
			return ERR_PTR(err);
		}
	} else {
		stream->cache = yes_default.cache;
	}

	stream->flags = config->flags;
	stream->buffer_size = stream->cache.size;
	if (config->flags & YESDEV_BUFFER)
		stream->buffer_size = min(config->buffer_size, stream->cache.size);
	if (config->flags & YESDEV_LENGTH)
		stream->length = config->length;
	if (config->flags & YESDEV_ERROR)
		stream->error = config->error;
	return stream;
}

static int yes_set_config(struct yes_file *yf, const struct yesdev_config *config)
{
	struct yes_stream *stream, *earlier;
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
	s64 room = yes_large_room(NULL);
	const struct yesdev_config config = {
		.magic		= YESDEV_MAGIC,
		.flags		= stream->flags,
		.pattern_size	= stream->cache.pattern_size,
		.pattern	= request->pattern,
		.length		= stream->length,
		.buffer_size	= stream->buffer_size,
		.cache_size	= stream->cache.size,
		.error		= stream->error,
		.large_room	= room > 0 ? room : 0,
		.load_id	= yes_load_id,
	};

	if (config.pattern &&
	    copy_to_user(u64_to_user_ptr(config.pattern), page_address(stream->cache.page),
			 min(config.pattern_size, request->pattern_size)))
		return -EFAULT;

	/* Whatever follows in a longer structure has been checked to be zero. */
	return copy_to_user(arg, &config, min(size, sizeof(config))) ? -EFAULT : 0;
}

/* Callers allocate what this says, so it is one cache's worth at most. */
static int yes_count_ready(struct file *file, int __user *arg)
{
	const struct yes_stream *stream = yes_peek_stream(file->private_data);
	int count = yes_available(stream, READ_ONCE(file->f_pos), stream->cache.size);

	return put_user(count, arg);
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

	if (cmd == FIONREAD)
		return yes_count_ready(file, argp);
	if (cmd == YESDEV_OPEN_SINK)
		return arg & ~YESDEV_SINK_ANY ? -EINVAL : yes_open_sink(file, arg);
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

	yf = kzalloc(sizeof(*yf), YES_GFP_USER);
	if (!yf)
		return -ENOMEM;
	file->private_data = yf;

	/* Readers that share the file take turns, and io_uring needs no worker. */
	file->f_mode |= FMODE_ATOMIC_POS | FMODE_NOWAIT;
	return 0;
}

static int yes_release(struct inode *inode, struct file *file)
{
	struct yes_file *yf = file->private_data;

	if (yf->stream && yf->stream != &yes_default)
		yes_stream_destroy(yf->stream);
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
#ifdef YES_HAS_MMAP_PREPARE
	.mmap_prepare	= yes_mmap_prepare,
#else
	.mmap		= yes_mmap,
#endif
	.poll		= yes_poll,
	.show_fdinfo	= yes_show_fdinfo,
	.unlocked_ioctl	= yes_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
};

static struct miscdevice yes_device = {
	.minor	= MISC_DYNAMIC_MINOR,
	.name	= "yes",
	.fops	= &yes_fops,
	.mode	= 0444,
};

static int __init yes_make_shared_cache(struct yes_cache *cache, u32 max_size)
{
	static const char pattern[] __initconst = { 'y', '\n' };
	int err;

	err = yes_cache_alloc(cache, sizeof(pattern), max_size, GFP_KERNEL);
	if (err)
		return err;
	memcpy(page_address(cache->page), pattern, sizeof(pattern));
	yes_cache_fill(cache);
	return 0;
}

/*
 * Whoever steals a page may write to it, while other pipes and mappings still expect the pattern.
 * Not every kernel has a .try_steal to name, so any operation but the harmless three counts.
 */
static bool __init yes_may_allow_stealing(const struct pipe_buf_operations *ops)
{
	const struct pipe_buf_operations harmless = {
		.confirm = ops->confirm,
		.release = ops->release,
		.get = ops->get,
	};

	return memcmp(ops, &harmless, sizeof(harmless)) != 0;
}

static int __init yes_init(void)
{
	int err;

	if (yes_may_allow_stealing(&YES_PIPE_BUF_OPS)) {
		pr_err("yesdev: not loading, because this kernel may let pipes steal our pages\n");
		return -EOPNOTSUPP;
	}

	err = yes_make_shared_cache(&yes_default.cache, YESDEV_SHARED_CACHE_MAX);
	if (err)
		return err;
	err = yes_make_shared_cache(&yes_small, YESDEV_SMALL_BUFFER);
	if (err)
		goto put_large;
	yes_default.buffer_size = yes_default.cache.size;
	yes_load_id = get_random_u32();

	err = misc_register(&yes_device);
	if (err)
		goto put_small;
	return 0;

put_small:
	put_page(yes_small.page);
put_large:
	put_page(yes_default.cache.page);
	return err;
}
module_init(yes_init);

static void __exit yes_exit(void)
{
	misc_deregister(&yes_device);
	yes_budget_exit();
	put_page(yes_small.page);
	put_page(yes_default.cache.page);
}
module_exit(yes_exit);

MODULE_DESCRIPTION("An endless, zero-copy stream of \"y\" lines at /dev/yes");
MODULE_LICENSE("GPL");
MODULE_INFO(version, YESDEV_VERSION);
