// SPDX-License-Identifier: GPL-2.0-only
/*
 * The sink: a write-only descriptor that compares the bytes written or spliced to
 * it with a stream. yesdev.c includes this file.
 *
 * The sink's position in the stream is the number of bytes that it has accepted.
 * io_uring and AIO can pass any offset, so the sink updates the caller's position
 * but never reads it.
 */

#include <linux/anon_inodes.h>
#include <linux/bvec.h>
#include <linux/file.h>
#include <linux/mutex.h>

/* The size of the on-stack buffer into which a sink copies bytes to compare them. */
#define YES_CHECK_CHUNK		512

struct yes_sink {
	struct file *source;		/* keeps the stream alive */
	const struct yes_stream *stream;
	bool accepts_any;		/* YESDEV_SINK_ANY: count the bytes without checking */
	struct mutex lock;		/* serializes the calls that change the fields below */
	atomic64_t copied, referenced;	/* atomic, so that fdinfo need not wait for a call */
	int error;			/* 0, or the negative errno that every call returns */
};

/* The state of one splice into a sink. */
struct yes_sink_splice {
	struct yes_sink *sink;
	bool locked;			/* this splice holds sink->lock */
};

static loff_t yes_sink_pos(struct yes_sink *sink)
{
	return atomic64_read(&sink->copied) + atomic64_read(&sink->referenced);
}

/* Returns how many of @count bytes, from the first on, match the stream at @pos. */
static size_t yes_count_matching(const struct yes_stream *stream, loff_t pos, const char *bytes,
				 size_t count)
{
	const struct yes_cache *cache = &stream->cache;
	u32 offset = yes_cache_offset(cache, pos);
	const char *expected = page_address(cache->page);
	size_t i;

	count = yes_bytes_available(stream, pos, count);
	if (count <= cache->size - offset && !memcmp(bytes, expected + offset, count))
		return count;

	/* A byte differs, or the range wraps around the end of the cache. */
	for (i = 0; i < count && bytes[i] == expected[offset]; i++) {
		offset++;
		if (offset == cache->size)
			offset = 0;
	}
	return i;
}

/* Returns the negative errno for a byte at @pos that the sink refuses. */
static int yes_error_at(const struct yes_stream *stream, loff_t pos)
{
	if (stream->error && pos >= stream->length)
		return -stream->error;
	return -EILSEQ;
}

/* Consumes the bytes of @from up to the first mismatch. Returns their number, or an error. */
static ssize_t yes_sink_compare(struct yes_sink *sink, struct iov_iter *from)
{
	loff_t pos = yes_sink_pos(sink);
	char bytes[YES_CHECK_CHUNK];
	size_t done = 0;

	if (sink->accepts_any) {
		done = iov_iter_count(from);
		iov_iter_advance(from, done);
	}
	while (iov_iter_count(from)) {
		size_t copied, matching;

		if (sink->error)
			return done ?: sink->error;
		copied = copy_from_iter(bytes, sizeof(bytes), from);
		if (!copied)
			return done ?: -EFAULT;
		matching = yes_count_matching(sink->stream, pos + done, bytes, copied);
		done += matching;
		if (matching < copied) {
			sink->error = yes_error_at(sink->stream, pos + done);
			iov_iter_revert(from, copied - matching);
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

/* Returns whether @buf refers to a cache of the stream, or with accepts_any, to any cache. */
static bool yes_sink_is_reference(const struct yes_sink *sink, const struct pipe_buffer *buf)
{
	struct page *head = compound_head(buf->page);

	if (sink->accepts_any)
		return yes_is_any_cache(head);
	return head == sink->stream->cache.page ||
	       head == yes_small_buffer_cache(sink->stream)->page;
}

/*
 * A cache is never modified. So a buffer that refers to it is correct, and need not be read, if it
 * starts at the expected offset in the pattern and ends within the stream.
 */
static bool yes_sink_offset_matches(struct yes_sink *sink, struct pipe_buffer *buf, size_t len)
{
	const struct yes_cache *cache = &sink->stream->cache;
	u32 offset = (buf->page - compound_head(buf->page)) * PAGE_SIZE + buf->offset;
	loff_t pos = yes_sink_pos(sink);

	return offset % cache->pattern_size == yes_cache_offset(cache, pos) &&
	       yes_bytes_available(sink->stream, pos, len) == len;
}

static int yes_sink_splice_actor(struct pipe_inode_info *pipe, struct pipe_buffer *buf,
				 struct splice_desc *sd)
{
	struct bio_vec vec = { .bv_page = buf->page, .bv_offset = buf->offset, .bv_len = sd->len };
	struct yes_sink_splice *call = sd->u.data;
	struct yes_sink *sink = call->sink;
	bool is_reference = yes_sink_is_reference(sink, buf);
	struct iov_iter from;
	bool known_correct;
	int done = sd->len;

	/* Lock at the first buffer, so that we never wait on an empty pipe with the mutex held. */
	if (!call->locked && mutex_lock_interruptible(&sink->lock))
		return -ERESTARTSYS;
	call->locked = true;

	known_correct = is_reference && !sink->error && yes_sink_offset_matches(sink, buf, sd->len);
	if (!sink->accepts_any && !known_correct) {
		/* __splice_from_pipe() checks for signals only after it has emptied the pipe. */
		if (signal_pending(current))
			return -ERESTARTSYS;
		iov_iter_bvec(&from, WRITE, &vec, 1, sd->len);
		done = yes_sink_compare(sink, &from);
	}
	if (done > 0)
		atomic64_add(done, is_reference ? &sink->referenced : &sink->copied);
	return done;
}

static ssize_t yes_sink_splice_write(struct pipe_inode_info *pipe, struct file *file, loff_t *ppos,
				     size_t count, unsigned int flags)
{
	struct yes_sink_splice call = { .sink = file->private_data };
	struct splice_desc sd = { .total_len = count, .flags = flags, .u.data = &call };
	ssize_t done;

	pipe_lock(pipe);
	done = __splice_from_pipe(pipe, &sd, yes_sink_splice_actor);
	*ppos = yes_sink_pos(call.sink);
	if (call.locked)
		mutex_unlock(&call.sink->lock);
	pipe_unlock(pipe);
	return done;
}

/* Only lseek(fd, 0, SEEK_CUR) is supported, since seeking would leave bytes unchecked. */
static loff_t yes_sink_llseek(struct file *file, loff_t offset, int whence)
{
	if (offset || whence != SEEK_CUR)
		return -ESPIPE;
	return yes_sink_pos(file->private_data);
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

static int yes_open_sink(struct file *source, unsigned long flags)
{
	struct yes_sink *sink;
	struct file *file;
	int fd, err;

	if (flags & ~YESDEV_SINK_ANY)
		return -EINVAL;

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
	sink->accepts_any = flags & YESDEV_SINK_ANY;
	sink->source = get_file(source);
	sink->stream = yes_freeze_stream(source->private_data);
	file->f_mode |= FMODE_LSEEK;
	fd_install(fd, file);
	return fd;

free_sink:
	kfree(sink);
put_fd:
	put_unused_fd(fd);
	return err;
}
