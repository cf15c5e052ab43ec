// SPDX-License-Identifier: GPL-2.0-only
/*
 * /dev/yes: an endless "y\n", served from pages that are filled once.
 *
 * Byte i of the stream is pattern[i % pattern_size]. A cache is one compound
 * page of whole copies of the pattern, never written after it is filled.
 * read() copies from it, splice() hands out references to it, and mmap() maps
 * it read-only. The default pattern has shared caches, which are filled when the
 * module loads. A file that is configured with a custom pattern has a private one.
 *
 * yesdev.h defines the ioctls. This file includes the rest of the driver:
 *
 * yesdev_large.c	limits large pipe buffers, so that no pipe's byte count overflows
 * yesdev_budget.c	limits the memory that each user holds in private caches
 * yesdev_sink.c	implements the sink, a descriptor that verifies a stream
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

/* A read checks for signals after each chunk of this many bytes. */
#define YES_COPY_CHUNK		SZ_64K
/* A page fault also maps the following pages, up to an address that is a multiple of this. */
#define YES_FAULT_AROUND	(32 * PAGE_SIZE)

/*
 * For small allocations that a user can repeat at will. They are charged to the memory cgroup, and
 * fail at its limit instead of invoking the OOM killer.
 */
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

/*
 * What an open file serves. While a file points to a stream, only the list nodes change, so readers
 * need no lock.
 */
struct yes_stream {
	struct yes_cache cache;		/* private with YESDEV_PATTERN, otherwise shared */
	u32 flags;
	u32 buffer_size;
	loff_t length;			/* with YESDEV_LENGTH */
	int error;			/* is returned in place of the end of file */
	uid_t owner;			/* the user who is charged for a private cache */
	u32 charged_pages;
	struct list_head orphan_node;	/* in yes_orphans */
	struct list_head large_node;	/* in yes_large_streams */
};

struct yes_counter {
	atomic64_t calls;
	atomic64_t bytes;
};

struct yes_file {
	/* NULL until the file is configured or used, whichever comes first. */
	struct yes_stream *stream;
	struct yes_counter copied;	/* by read() */
	struct yes_counter referenced;	/* by splice() */
	atomic64_t small_buffer_calls;	/* splices that were refused a large buffer */
};

static struct yes_stream yes_default_stream __ro_after_init;
/* The default pattern's small buffers come from here, so that they are not counted as large. */
static struct yes_cache yes_small_cache __ro_after_init;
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
		 "Size in bytes of each custom pattern's cache: a power of two from the page size to 262144, or 0 to forbid custom patterns");

/*
 * Allocates the largest available cache of up to @max_size bytes. The caller copies the pattern
 * to its start, and then calls yes_cache_fill(). @gfp must not allow high memory, because FUSE,
 * virtio_console and AF_ALG map only the first page of a pipe buffer.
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

/* Returns the file's stream, without preventing a later configuration. */
static struct yes_stream *yes_current_stream(struct yes_file *yf)
{
	/* Pairs with the cmpxchg() in yes_set_config(), which publishes a filled cache. */
	return smp_load_acquire(&yf->stream) ?: &yes_default_stream;
}

/* Returns the file's stream, and makes it permanent: the file can no longer be configured. */
static struct yes_stream *yes_freeze_stream(struct yes_file *yf)
{
	if (!READ_ONCE(yf->stream))
		cmpxchg(&yf->stream, NULL, &yes_default_stream);
	return yes_current_stream(yf);
}

/* Returns how many of @count bytes the stream has from @pos on. */
static size_t yes_bytes_available(const struct yes_stream *stream, loff_t pos, size_t count)
{
	if (!(stream->flags & YESDEV_LENGTH))
		return count;
	return clamp_t(loff_t, stream->length - pos, 0, count);
}

/* Accounts for a read or splice of @count bytes, advances the position, and returns @count. */
static ssize_t yes_complete_read(const struct yes_stream *stream, struct yes_counter *counter,
				 loff_t *ppos, size_t count)
{
	if (!count)
		return 0;

	atomic64_inc(&counter->calls);
	atomic64_add(count, &counter->bytes);

	/*
	 * The VFS would refuse a read that overflowed the position. Wrap around to
	 * the same offset in the pattern, far from zero so that a reader can still
	 * seek backwards. A stream with a length ends before it would wrap.
	 */
	*ppos += count;
	if (*ppos > YES_POS_MAX)
		*ppos = YES_POS_MAX / 2 + yes_cache_offset(&stream->cache, *ppos - YES_POS_MAX / 2);
	return count;
}

static ssize_t yes_read_iter(struct kiocb *iocb, struct iov_iter *to)
{
	struct yes_file *yf = iocb->ki_filp->private_data;
	const struct yes_stream *stream = yes_freeze_stream(yf);
	size_t count = yes_bytes_available(stream, iocb->ki_pos, iov_iter_count(to));
	const struct yes_cache *cache = &stream->cache;
	size_t done = 0;

	/* At the end of the stream, return its error. An error of 0 is the end of file. */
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

	return yes_complete_read(stream, &yf->copied, &iocb->ki_pos, done);
}

/* Kbuild cannot link yesdev.ko from several objects if one is yesdev.o, so parts are included. */
#include "yesdev_large.c"

/* Returns the cache to which the small buffers of @stream refer. */
static const struct yes_cache *yes_small_buffer_cache(const struct yes_stream *stream)
{
	if (stream->flags & YESDEV_PATTERN)
		return &stream->cache;
	return &yes_small_cache;
}

/* Returns how many of @count bytes, from the stream's @pos on, one buffer of @cache can hold. */
static size_t yes_contiguous_bytes(const struct yes_cache *cache, loff_t pos, size_t count)
{
	return min_t(size_t, count, cache->size - yes_cache_offset(cache, pos));
}

/* Adds one buffer to @pipe. Consumes a reference to the cache's page, even on failure. */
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
		.len = yes_contiguous_bytes(cache, pos, count),
	};

	return add_to_pipe(pipe, &buf);
}

static ssize_t yes_add_small_buffer(struct pipe_inode_info *pipe, const struct yes_stream *stream,
				    loff_t pos, size_t count)
{
	const struct yes_cache *cache = yes_small_buffer_cache(stream);

	/* Users control the number of references, so get_page() could overflow the count. */
	if (!try_get_page(cache->page))
		return -ENOMEM;
	return yes_add_buffer(pipe, cache, pos, count);
}

static ssize_t yes_splice_read(struct file *file, loff_t *ppos, struct pipe_inode_info *pipe,
			       size_t count, unsigned int flags)
{
	struct yes_file *yf = file->private_data;
	struct yes_stream *stream = yes_freeze_stream(yf);
	size_t max_buffer_size = stream->buffer_size;
	size_t done = 0;

	if (count && !yes_bytes_available(stream, *ppos, count))
		return -stream->error;

	count = yes_bytes_available(stream, *ppos, count);
	while (done < count) {
		size_t size = min(count - done, max_buffer_size);
		loff_t pos = *ppos + done;
		ssize_t added;

		size = yes_contiguous_bytes(&stream->cache, pos, size);
		if (size <= YESDEV_SMALL_BUFFER) {
			added = yes_add_small_buffer(pipe, stream, pos, size);
		} else if (yes_large_try_get(stream)) {
			added = yes_add_buffer(pipe, &stream->cache, pos, size);
		} else {
			/* The limit is reached, so the rest of this call uses small buffers. */
			max_buffer_size = YESDEV_SMALL_BUFFER;
			atomic64_inc(&yf->small_buffer_calls);
			continue;
		}
		if (added < 0) {
			if (!done)
				return added;
			break;
		}
		done += added;
	}

	return yes_complete_read(stream, &yf->referenced, ppos, done);
}

/*
 * The VMA holds a reference to the file, which keeps the cache alive. So the mapping needs no page
 * references of its own.
 */
static vm_fault_t yes_fault(struct vm_fault *vmf)
{
	struct vm_area_struct *vma = vmf->vma;
	const struct yes_stream *stream = yes_current_stream(vma->vm_file->private_data);
	unsigned long pfn = page_to_pfn(stream->cache.page);
	unsigned long addr = vmf->address;
	vm_fault_t ret;

	ret = vmf_insert_pfn(vma, addr, pfn);
	if (ret != VM_FAULT_NOPAGE)
		return ret;

	/* Mapping the following pages only avoids later faults, so errors are ignored. */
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

	/*
	 * Every page of the mapping shows the cache's first page. That is correct only for an
	 * endless stream whose pattern size divides the page size.
	 */
	stream = yes_freeze_stream(file->private_data);
	if (PAGE_SIZE % stream->cache.pattern_size || stream->flags & YESDEV_LENGTH)
		return -ENODEV;
	return 0;
}

/*
 * Both variants clear VM_MAYWRITE. Otherwise a private mapping would be copy-on-write, and
 * vmf_insert_pfn() hits a BUG_ON() in such a mapping.
 */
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

/*
 * Shells read ahead and then seek back to the end of a line, so a no-op seek like that of /dev/zero
 * would make them lose part of a line.
 */
static loff_t yes_llseek(struct file *file, loff_t offset, int whence)
{
	const struct yes_stream *stream = yes_current_stream(file->private_data);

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
	const struct yes_stream *stream = yes_current_stream(yf);
	const struct yes_cache *cache = &stream->cache;
	s64 references = yes_cache_references(cache);

	if (!(stream->flags & YESDEV_PATTERN))
		references += yes_cache_references(&yes_small_cache);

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
	seq_printf(m, "cache_references:\t%lld\n", references);
	yes_show_counter(m, "copy", &yf->copied);
	yes_show_counter(m, "reference", &yf->referenced);
	seq_printf(m, "small_buffer_calls:\t%llu\n", (u64)atomic64_read(&yf->small_buffer_calls));
}

#include "yesdev_budget.c"
#include "yesdev_sink.c"

/* Returns whether a stream may end with @error: an errno of user space that nobody retries. */
static bool yes_is_final_error(u64 error)
{
	/* Callers would retry these for ever. io_uring turns EOPNOTSUPP into EAGAIN. */
	if (error == EAGAIN || error == EINTR || error == ERESTART || error == EOPNOTSUPP)
		return false;
	/* The kernel's own errors start at ERESTARTSYS. On MIPS, EDQUOT is above that. */
	return (error && error < ERESTARTSYS) || error == EDQUOT;
}

static int yes_check_config(const struct yesdev_config *config)
{
	u32 max_cache_size = YESDEV_SHARED_CACHE_MAX;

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
		max_cache_size = YESDEV_PRIVATE_CACHE_MAX;
	}
	if (config->flags & YESDEV_LENGTH && config->length > YESDEV_LENGTH_MAX)
		return -EFBIG;
	/* Check against the maximum cache size, so that fragmentation does not affect validity. */
	if (config->flags & YESDEV_BUFFER &&
	    (config->buffer_size < PAGE_SIZE || config->buffer_size > max_cache_size))
		return -EINVAL;
	return 0;
}

/* After a failure, yes_stream_destroy() undoes whatever was done. */
static int yes_create_private_cache(struct yes_stream *stream, const void __user *pattern, u32 size)
{
	u32 max_size = READ_ONCE(private_cache_size);
	struct yes_cache *cache = &stream->cache;
	int err;

	if (!max_size)
		return -EPERM;
	if (size > max_size)
		return -EMSGSIZE;

	/* One byte in a pipe pins the whole cache, so charge the user and the cgroup for it. */
	err = yes_budget_charge(stream, size, max_size);
	if (err)
		return err;
	err = yes_cache_alloc(cache, size, stream->charged_pages << PAGE_SHIFT, GFP_KERNEL_ACCOUNT);
	if (err)
		return err;
	err = yes_budget_commit(stream);
	if (err)
		return err;
	if (copy_from_user(page_address(cache->page), pattern, size))
		return -EFAULT;
	yes_cache_fill(cache);
	return 0;
}

static void yes_stream_destroy(struct yes_stream *stream)
{
	/* Only a stream with a private cache is charged. */
	if (stream->charged_pages)
		yes_budget_release(stream);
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
		err = yes_create_private_cache(stream, u64_to_user_ptr(config->pattern),
					       config->pattern_size);
		if (err) {
			yes_stream_destroy(stream);
			return ERR_PTR(err);
		}
	} else {
		stream->cache = yes_default_stream.cache;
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

	/* Publish the stream, unless a first use or another configuration has won the race. */
	earlier = cmpxchg(&yf->stream, NULL, stream);
	if (!earlier)
		return 0;
	yes_stream_destroy(stream);
	if (earlier == &yes_default_stream)
		return -EBUSY;
	return -EALREADY;
}

static int yes_get_config(struct yes_file *yf, const struct yesdev_config *request,
			  void __user *arg, size_t size)
{
	const struct yes_stream *stream = yes_current_stream(yf);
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
		.large_room	= max_t(s64, room, 0),
		.load_id	= yes_load_id,
	};

	if (config.pattern &&
	    copy_to_user(u64_to_user_ptr(config.pattern), page_address(stream->cache.page),
			 min(config.pattern_size, request->pattern_size)))
		return -EFAULT;

	/* If the caller's structure is longer, yes_ioctl() has checked that its tail is zero. */
	if (copy_to_user(arg, &config, min(size, sizeof(config))))
		return -EFAULT;
	return 0;
}

/* Some callers allocate as many bytes as FIONREAD reports, so report one cache size at most. */
static int yes_fionread(struct file *file, int __user *arg)
{
	const struct yes_stream *stream = yes_current_stream(file->private_data);
	int count = yes_bytes_available(stream, READ_ONCE(file->f_pos), stream->cache.size);

	return put_user(count, arg);
}

/* The size in an ioctl number is that of the caller's structure, whichever version it has. */
#define YES_IOC_WITHOUT_SIZE(cmd)	((cmd) & ~IOCSIZE_MASK)

static long yes_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	bool is_set = YES_IOC_WITHOUT_SIZE(cmd) == YES_IOC_WITHOUT_SIZE(YESDEV_SET_CONFIG);
	bool is_get = YES_IOC_WITHOUT_SIZE(cmd) == YES_IOC_WITHOUT_SIZE(YESDEV_GET_CONFIG);
	void __user *argp = (void __user *)arg;
	size_t size = _IOC_SIZE(cmd);
	struct yesdev_config config;
	int err;

	if (cmd == FIONREAD)
		return yes_fionread(file, argp);
	if (cmd == YESDEV_OPEN_SINK)
		return yes_open_sink(file, arg);
	if (!is_set && !is_get)
		return -ENOTTY;
	if (size < YES_CONFIG_SIZE_VER0)
		return -EINVAL;
	err = copy_struct_from_user(&config, sizeof(config), argp, size);
	if (err)
		return err;

	if (is_set)
		return yes_set_config(file->private_data, &config);
	return yes_get_config(file->private_data, &config, argp, size);
}

static int yes_open(struct inode *inode, struct file *file)
{
	struct yes_file *yf;

	/* The device node is read-only, but its mode does not apply to root. */
	if (file->f_mode & FMODE_WRITE)
		return -EACCES;

	yf = kzalloc(sizeof(*yf), YES_GFP_USER);
	if (!yf)
		return -ENOMEM;
	file->private_data = yf;

	/*
	 * FMODE_ATOMIC_POS serializes readers that share the file position. FMODE_NOWAIT lets
	 * io_uring read inline, without a worker thread.
	 */
	file->f_mode |= FMODE_ATOMIC_POS | FMODE_NOWAIT;
	return 0;
}

static int yes_release(struct inode *inode, struct file *file)
{
	struct yes_file *yf = file->private_data;

	if (yf->stream && yf->stream != &yes_default_stream)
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

static int __init yes_create_shared_cache(struct yes_cache *cache, u32 max_size)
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
 * A consumer that steals a page from a pipe may write to it, while other pipes and mappings still
 * expect the pattern. Not every kernel has a .try_steal member that we could test, so treat any
 * operation other than .confirm, .release and .get as one that may steal.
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

	err = yes_create_shared_cache(&yes_default_stream.cache, YESDEV_SHARED_CACHE_MAX);
	if (err)
		return err;
	err = yes_create_shared_cache(&yes_small_cache, YESDEV_SMALL_BUFFER);
	if (err)
		goto put_large;
	yes_default_stream.buffer_size = yes_default_stream.cache.size;
	yes_load_id = get_random_u32();

	err = misc_register(&yes_device);
	if (err)
		goto put_small;
	return 0;

put_small:
	put_page(yes_small_cache.page);
put_large:
	put_page(yes_default_stream.cache.page);
	return err;
}
module_init(yes_init);

static void __exit yes_exit(void)
{
	misc_deregister(&yes_device);
	yes_budget_exit();
	put_page(yes_small_cache.page);
	put_page(yes_default_stream.cache.page);
}
module_exit(yes_exit);

MODULE_DESCRIPTION("An endless, zero-copy stream of \"y\" lines at /dev/yes");
MODULE_LICENSE("GPL");
MODULE_INFO(version, YESDEV_VERSION);
