// SPDX-License-Identifier: GPL-2.0-only
/*
 * The sink: a descriptor that takes a stream back, and checks it. This is a part
 * of yesdev.c.
 *
 * Its position in the stream is the count of the bytes that it has taken. io_uring
 * and AIO pass offsets of their own, so the caller's position is set, never read.
 */

#include <linux/anon_inodes.h>
#include <linux/bvec.h>
#include <linux/file.h>
#include <linux/mutex.h>

/* A sink compares this many bytes at once, on the stack. */
#define YES_CHECK_CHUNK		512

struct yes_sink {
	struct file *source;		/* keeps the stream alive */
	const struct yes_stream *stream;
	bool takes_any;			/* it counts the bytes, and checks none */
	struct mutex lock;		/* serializes the calls that change the fields below */
	atomic64_t copied, referenced;	/* atomic, so that fdinfo need not wait for a call */
	int error;			/* once this is set, every call returns it */
};

struct yes_sink_splice {
	struct yes_sink *sink;
	bool locked;
};

static loff_t yes_sink_pos(struct yes_sink *sink)
{
	return atomic64_read(&sink->copied) + atomic64_read(&sink->referenced);
}

/* Returns how many of @count bytes, from the first on, match the stream at @pos. */
static size_t yes_count_right(const struct yes_stream *stream, loff_t pos, const char *bytes,
			      size_t count)
{
	const struct yes_cache *cache = &stream->cache;
	u32 offset = yes_cache_offset(cache, pos);
	const char *right = page_address(cache->page);
	size_t i;

	count = yes_available(stream, pos, count);
	if (count <= cache->size - offset && !memcmp(bytes, right + offset, count))
		return count;

	for (i = 0; i < count && bytes[i] == right[offset]; i++)
		if (++offset == cache->size)
			offset = 0;
	return i;
}

/* Returns the error for a byte at @pos that the sink refuses. */
static int yes_error_at(const struct yes_stream *stream, loff_t pos)
{
	return stream->error && pos >= stream->length ? stream->error : EILSEQ;
}

static ssize_t yes_sink_compare(struct yes_sink *sink, struct iov_iter *from)
{
	loff_t pos = yes_sink_pos(sink);
	char bytes[YES_CHECK_CHUNK];
	size_t done = 0;

	if (sink->takes_any) {
		done = iov_iter_count(from);
		iov_iter_advance(from, done);
	}
	while (iov_iter_count(from)) {
		size_t copied, right;

		if (sink->error)
			return done ?: -sink->error;
		copied = copy_from_iter(bytes, sizeof(bytes), from);
		if (!copied)
			return done ?: -EFAULT;
		right = yes_count_right(sink->stream, pos + done, bytes, copied);
		done += right;
		if (right < copied) {
			sink->error = yes_error_at(sink->stream, pos + done);
			iov_iter_revert(from, copied - right);
		} else if (signal_pending(current)) {
			break;
		}
		cond_resched();
	}
	return done;
}

static ssize_t yes_sink_write_iter(struct kiocb *iocb, struct iov_iter *from)
{
	struct yes_sink *sink = iocb->ki_filp->private_data;
	ssize_t done;

	if (mutex_lock_interruptible(&sink->lock))
		return -ERESTARTSYS;
	done = yes_sink_compare(sink, from);
	if (done > 0)
		atomic64_add(done, &sink->copied);
	iocb->ki_pos = yes_sink_pos(sink);
	mutex_unlock(&sink->lock);
	return done;
}

/* A buffer in the cache cannot have changed, so it is right if it starts at the right place. */
static bool yes_sink_is_in_place(struct yes_sink *sink, struct pipe_buffer *buf, size_t len)
{
	const struct yes_cache *cache = &sink->stream->cache;
	u32 offset = (buf->page - compound_head(buf->page)) * PAGE_SIZE + buf->offset;
	loff_t pos = yes_sink_pos(sink);

	return offset % cache->pattern_size == yes_cache_offset(cache, pos) &&
	       yes_available(sink->stream, pos, len) == len && !sink->error;
}

static int yes_sink_take(struct pipe_inode_info *pipe, struct pipe_buffer *buf,
			 struct splice_desc *sd)
{
	struct bio_vec vec = { .bv_page = buf->page, .bv_offset = buf->offset, .bv_len = sd->len };
	struct yes_sink_splice *call = sd->u.data;
	struct yes_sink *sink = call->sink;
	struct page *head = compound_head(buf->page);
	bool in_cache = sink->takes_any ? yes_is_any_cache(head) :
			head == sink->stream->cache.page ||
			head == yes_small_cache(sink->stream)->page;
	struct iov_iter from;
	int done = sd->len;

	/* Lock late, so that we never sleep on an empty pipe with the mutex held. */
	if (!call->locked && mutex_lock_interruptible(&sink->lock))
		return -ERESTARTSYS;
	call->locked = true;

	if (!sink->takes_any && !(in_cache && yes_sink_is_in_place(sink, buf, sd->len))) {
		/* The caller looks for signals only between pipefuls. */
		if (signal_pending(current))
			return -ERESTARTSYS;
		iov_iter_bvec(&from, WRITE, &vec, 1, sd->len);
		done = yes_sink_compare(sink, &from);
	}
	if (done > 0)
		atomic64_add(done, in_cache ? &sink->referenced : &sink->copied);
	return done;
}

static ssize_t yes_sink_splice_write(struct pipe_inode_info *pipe, struct file *file, loff_t *ppos,
				     size_t count, unsigned int flags)
{
	struct yes_sink_splice call = { .sink = file->private_data };
	struct splice_desc sd = { .total_len = count, .flags = flags, .u.data = &call };
	ssize_t done;

	pipe_lock(pipe);
	done = __splice_from_pipe(pipe, &sd, yes_sink_take);
	*ppos = yes_sink_pos(call.sink);
	if (call.locked)
		mutex_unlock(&call.sink->lock);
	pipe_unlock(pipe);
	return done;
}

/* Only lseek(fd, 0, SEEK_CUR) is supported, since a move would skip the check. */
static loff_t yes_sink_llseek(struct file *file, loff_t offset, int whence)
{
	return offset || whence != SEEK_CUR ? -ESPIPE : yes_sink_pos(file->private_data);
}

static void yes_sink_show_fdinfo(struct seq_file *m, struct file *file)
{
	struct yes_sink *sink = file->private_data;

	seq_printf(m, "copy_bytes:\t%llu\n", (u64)atomic64_read(&sink->copied));
	seq_printf(m, "reference_bytes:\t%llu\n", (u64)atomic64_read(&sink->referenced));
}

static int yes_sink_release(struct inode *inode, struct file *file)
{
	struct yes_sink *sink = file->private_data;

	fput(sink->source);
	kfree(sink);
	return 0;
}

static const struct file_operations yes_sink_fops = {
	.owner		= THIS_MODULE,
	.release	= yes_sink_release,
	.llseek		= yes_sink_llseek,
	.write_iter	= yes_sink_write_iter,
	.splice_write	= yes_sink_splice_write,
	.show_fdinfo	= yes_sink_show_fdinfo,
};

static int yes_open_sink(struct file *source, bool takes_any)
{
	struct yes_sink *sink;
	struct file *file;
	int fd, err;

	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		return fd;
	sink = kzalloc(sizeof(*sink), YES_GFP_USER);
	if (!sink) {
		err = -ENOMEM;
		goto put_fd;
	}
	file = anon_inode_getfile("[yesdev-sink]", &yes_sink_fops, sink, O_WRONLY);
	if (IS_ERR(file)) {
		err = PTR_ERR(file);
		goto free_sink;
	}

	mutex_init(&sink->lock);
	sink->takes_any = takes_any;
	sink->source = get_file(source);
	sink->stream = yes_use_stream(source->private_data);
	file->f_mode |= FMODE_LSEEK;
	fd_install(fd, file);
	return fd;

free_sink:
	kfree(sink);
put_fd:
	put_unused_fd(fd);
	return err;
}
