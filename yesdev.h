/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The user-space interface of /dev/yes. yesdev(4) describes the whole device.
 *
 * Each open file has a stream of its own: an endless "y\n", unless it is
 * configured. A file can be configured once, before its first read, splice or mmap.
 *
 * The structure has one layout for 32-bit and 64-bit callers, and may grow at
 * its end. Its size is encoded in the ioctl number, so any program works with
 * any module. Fields that the program lacks count as zero. Fields that the
 * module lacks must be zero on input, and are zero on output.
 */
#ifndef YESDEV_H
#define YESDEV_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define YESDEV_PATH		"/dev/yes"
#define YESDEV_MAGIC		0x7965736465760a00ULL
#define YESDEV_PATTERN_MAX	65536
#define YESDEV_LENGTH_MAX	0x4000000000000000ULL	/* 2^62 */

/* The maximum size of the default pattern's cache, and of a custom pattern's. */
#define YESDEV_SHARED_CACHE_MAX		0x100000
#define YESDEV_PRIVATE_CACHE_MAX	0x40000
/* A pipe buffer of more than this many bytes is large, and counts against @large_room. */
#define YESDEV_SMALL_BUFFER		0x10000

/* Each flag selects a setting. The fields of one that is not selected are ignored. */
#define YESDEV_PATTERN		0x1
#define YESDEV_LENGTH		0x2
#define YESDEV_BUFFER		0x4
#define YESDEV_ERROR		0x8

/**
 * struct yesdev_config - the stream of one open file
 * @magic: out: YESDEV_MAGIC, which identifies this device
 * @flags: the settings that differ from the default
 * @pattern_size: with YESDEV_PATTERN: from 1 to YESDEV_PATTERN_MAX
 * @pattern: with YESDEV_PATTERN: the address of the bytes to repeat
 * @length: with YESDEV_LENGTH: where the stream ends, from 0 to YESDEV_LENGTH_MAX
 * @buffer_size: with YESDEV_BUFFER: the most bytes that a splice puts in one
 *	pipe buffer, from one page to the maximum cache size. It is reduced to
 *	@cache_size if the cache is smaller.
 * @cache_size: out: the bytes in the cache, a multiple of @pattern_size
 * @error: with YESDEV_ERROR, which needs YESDEV_LENGTH: the errno that reads and
 *	splices give from @length on, in place of the end of file, and that a sink
 *	gives for bytes past it. Any errno of user space will do, except EAGAIN,
 *	EINTR, ERESTART and EOPNOTSUPP.
 * @large_room: out: how many more bytes the driver may hand out in large pipe
 *	buffers, for all files together. At 0, splices produce small buffers.
 *	A program that copies large buffers with tee() should stay within it.
 * @load_id: out: a number that changes when the module is loaded again. After
 *	that, @large_room no longer counts the buffers from before the reload.
 */
struct yesdev_config {
	__aligned_u64 magic;
	__u32 flags;
	__u32 pattern_size;
	__aligned_u64 pattern;
	__aligned_u64 length;
	__u32 buffer_size;
	__u32 cache_size;
	__aligned_u64 error;
	__u32 large_room;
	__u32 load_id;
};

/*
 * Configure the file. A failure leaves it as it was.
 *
 * EALREADY	it is configured already
 * EBUSY	it has been read, spliced, mapped or given a sink
 * EPERM	the module's parameter private_cache_size is 0, which forbids patterns
 * EMSGSIZE	the pattern is longer than YESDEV_PATTERN_MAX, or than that parameter
 * EFBIG	the length is too great
 * EINVAL	an unknown flag, an empty pattern, a buffer size out of range, an
 *		error that is refused, or a structure shorter than the first version's
 * E2BIG	the structure sets a field that this module lacks
 * EFAULT	the structure or the pattern cannot be read
 * EDQUOT	the caller's caches have reached the module's parameter user_hard_mib
 * ENOMEM	there is no memory for the pattern's cache
 */
#define YESDEV_SET_CONFIG	_IOW('Y', 0xe0, struct yesdev_config)

/*
 * Read the configuration in force, defaults included. The file can still be
 * configured afterwards.
 *
 * Pass a zeroed structure. To get the pattern too, point @pattern at a buffer
 * and put its size in @pattern_size; as much as fits is copied there.
 */
#define YESDEV_GET_CONFIG	_IOWR('Y', 0xe1, struct yesdev_config)

/*
 * Return a sink: a new descriptor, write-only and close-on-exec, that checks what
 * is written or spliced to it against this file's stream, from byte 0. The file
 * can no longer be configured, and may be closed. The argument is 0. The sink
 * keeps its own position, ignores the offset of a call, and serializes whole calls.
 *
 * A call accepts the bytes before the first wrong one. From then on every call fails
 * with EILSEQ, and lseek(sink, 0, SEEK_CUR) returns that byte's offset. In the sink's
 * fdinfo, reference_bytes counts the bytes that arrived as references to the stream's
 * own cache, and copy_bytes counts the rest.
 *
 * With the argument YESDEV_SINK_ANY, the sink accepts any bytes without reading them.
 * Its reference_bytes counts those that arrived as references to any cache of the device.
 */
#define YESDEV_OPEN_SINK	_IO('Y', 0xe2)
#define YESDEV_SINK_ANY		0x1

#endif /* YESDEV_H */
