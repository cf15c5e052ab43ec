// SPDX-License-Identifier: GPL-2.0-only
/* The model of an open file. Each call_*() function makes one kind of call, and checks it. */
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "model.h"

#define MAX_COUNT	(320 * KIB)
#define POSITION_MAX	YESDEV_LENGTH_MAX

#define require(holds) check_requirement(holds, #holds, __LINE__)

static unsigned long calls;

static void check_requirement(bool holds, const char *text, int line)
{
	if (holds)
		return;
	fprintf(stderr, "# call %lu failed model.c:%d: %s (errno %d)\n", calls, line, text, errno);
	abort();
}

static bool one_in(int odds)
{
	return !random_below(odds);
}

/* Returns a number within 2 of @edge, since bugs are most likely at boundaries. */
static uint64_t near_boundary(uint64_t edge)
{
	return edge + random_below(5) - 2;
}

static uint64_t near_either_limit(void)
{
	return near_boundary(one_in(2) ? 0 : POSITION_MAX);
}

static uint64_t random_position(const struct stream *stream)
{
	const uint64_t edges[] = { 2, 1U << 31, 1ULL << 32, POSITION_MAX - 2, stream->length + 2 };
	uint64_t position;

	if (one_in(3))
		position = random_below(POSITION_MAX);
	else
		position = near_boundary(edges[random_below(5)]);
	/* Start a little earlier, so that a call may cross the boundary. */
	if (one_in(2))
		position -= random_below(MIN(position, MAX_COUNT) + 1);
	return MIN(position, POSITION_MAX);
}

static size_t available(const struct stream *stream, uint64_t position, size_t count)
{
	if (!(stream->flags & YESDEV_LENGTH))
		return count;
	return position >= stream->length ? 0 : MIN(count, stream->length - position);
}

static void advance(struct stream *stream, size_t count)
{
	uint64_t half = POSITION_MAX / 2;

	stream->position += count;
	if (stream->position > POSITION_MAX)
		stream->position = half + (stream->position - half) % stream->pattern.size;
}

static void reopen(struct model *model)
{
	if (model->stream.pattern.size) {
		close(model->stream.fd);
		if (model->stream.flags & YESDEV_PATTERN)
			free((char *)model->stream.pattern.bytes);
	}
	model->stream = (struct stream){ .fd = open_device(), .pattern = DEFAULT };
}

static void check_copy(struct model *model, uint64_t position, size_t count, ssize_t got,
		       bool may_be_short)
{
	struct stream *stream = &model->stream;
	ssize_t wanted = available(stream, position, count);

	require(got == wanted || (may_be_short && got > 0 && got < wanted));
	require(matches(stream->pattern, position, model->buffer, got));
	stream->used = true;
	stream->copied += got;
}

/*
 * Chooses the size of a read, and puts a canary after the bytes that the read should fill. Also
 * changes the first byte, so that the result of an earlier read cannot pass for this one's.
 */
static size_t prepare_buffer(struct model *model, uint64_t position)
{
	size_t count = random_size(MAX_COUNT);

	model->buffer[0] ^= 1;
	model->buffer[available(&model->stream, position, count)] = '!';
	return count;
}

static void call_read(struct model *model)
{
	struct stream *stream = &model->stream;
	bool has_offset = one_in(2), nowait = one_in(4);
	uint64_t position = has_offset ? random_position(stream) : stream->position;
	size_t count = prepare_buffer(model, position), split = random_below(count + 1);
	struct iovec parts[] = { { model->buffer, split },
				 { model->buffer + split, count - split } };
	ssize_t got;

	if (nowait || one_in(2))
		got = preadv2(stream->fd, parts, 2, has_offset ? position : -1,
			      nowait ? RWF_NOWAIT : 0);
	else if (has_offset)
		got = pread(stream->fd, model->buffer, count, position);
	else
		got = read(stream->fd, model->buffer, count);
	check_copy(model, position, count, got, nowait || model->signalled);
	require(model->buffer[available(stream, position, count)] == '!');
	if (!has_offset)
		advance(stream, got);
}

static void call_read_to_bad_address(struct model *model)
{
	struct stream *stream = &model->stream;
	int error = error_of(syscall(SYS_read, stream->fd, 1, 100));

	require(error == (available(stream, stream->position, 1) ? EFAULT : 0));
	stream->used = true;
}

static void call_io_uring(struct model *model)
{
	uint64_t position = random_position(&model->stream);
	size_t count = prepare_buffer(model, position);
	struct io_uring_cqe *done;

	io_uring_prep_read(io_uring_get_sqe(&model->ring), model->stream.fd, model->buffer, count,
			   position);
	require(io_uring_submit(&model->ring) == 1);
	while (io_uring_wait_cqe(&model->ring, &done) == -EINTR)
		;
	check_copy(model, position, count, done->res, true);
	io_uring_cqe_seen(&model->ring, done);
}

/* Perhaps tees the pipe or splices it to a socket, then appends a byte, and checks what arrives. */
static void drain(struct model *model, uint64_t position, ssize_t count)
{
	struct pattern pattern = model->stream.pattern;
	int *ends = model->pipe;

	if (one_in(4)) {
		require(tee(ends[0], model->copy[1], count, 0) == count);
		require(delivers(model->copy[0], pattern, position, count));
	} else if (one_in(3) && count <= 32 * KIB) {
		require(splice(ends[0], NULL, model->socket[1], NULL, count, 0) == count);
		ends = model->socket;
	}
	require(write(ends[1], "!", 1) == 1);
	require(delivers(ends[0], pattern, position, count));
	require(delivers(ends[0], PATTERN("!"), 0, 1));
}

static void call_splice(struct model *model)
{
	struct stream *stream = &model->stream;
	bool has_offset = one_in(2);
	uint64_t position = has_offset ? random_position(stream) : stream->position;
	loff_t offset = position, *at = has_offset ? &offset : NULL;
	size_t count = random_size(8 * PAGE);
	ssize_t got;

	if (position < INT32_MAX - count && !kernel_before(6, 0) && one_in(2))
		got = sendfile(model->pipe[1], stream->fd, at, count);
	else
		got = splice(stream->fd, at, model->pipe[1], NULL, count, 0);
	require(got == available(stream, position, count));
	stream->used = true;
	stream->referenced += got;
	if (!has_offset)
		advance(stream, got);
	if (got)
		drain(model, position, got);
}

static void call_seek(struct model *model)
{
	struct stream *stream = &model->stream;
	int whence = random_below(3);
	const uint64_t bases[] = { [SEEK_CUR] = stream->position, [SEEK_END] = stream->length };
	int64_t target = one_in(4) ? near_either_limit() : random_position(stream);
	bool valid = target >= 0 && target <= POSITION_MAX &&
		     (whence != SEEK_END || stream->flags & YESDEV_LENGTH);
	int error = error_of(lseek(stream->fd, target - bases[whence], whence));

	require(error == (valid ? 0 : EINVAL));
	if (valid)
		stream->position = target;
}

static void call_mmap(struct model *model)
{
	struct stream *stream = &model->stream;
	int protection = PROT_READ | (one_in(8) ? PROT_WRITE : 0), wanted = 0;
	size_t size = random_size(MAX_COUNT);
	char *bytes = mmap(NULL, size, protection, one_in(2) ? MAP_SHARED : MAP_PRIVATE, stream->fd,
			   random_below(1000) * PAGE);

	if (protection & PROT_WRITE)
		wanted = EACCES;
	else if (PAGE % stream->pattern.size || stream->flags & YESDEV_LENGTH)
		wanted = ENODEV;
	require(error_of(bytes) == wanted);
	if (wanted != EACCES)
		stream->used = true;
	if (wanted)
		return;
	require(matches(stream->pattern, 0, bytes, size));
	munmap(bytes, size);
}

/* The structure, with room for a later version's fields. */
struct request {
	struct yesdev_config config;
	char later[24];
};

/* Returns the negative errno with which YESDEV_SET_CONFIG must refuse @request, or 0. */
static int expected_config_error(const struct request *request, size_t size,
				 const struct stream *stream)
{
	const struct yesdev_config *config = &request->config;
	bool has_pattern = config->flags & YESDEV_PATTERN;

	if (size < 40)
		return -EINVAL;
	if (size > sizeof(*config) && memchr(request->later, 1, size - sizeof(*config)))
		return -E2BIG;
	if (config->flags > 7 || (has_pattern && !config->pattern_size))
		return -EINVAL;
	if (has_pattern && config->pattern_size > 64 * KIB)
		return -EMSGSIZE;
	if (config->flags & YESDEV_LENGTH && config->length > POSITION_MAX)
		return -EFBIG;
	if (config->flags & YESDEV_BUFFER &&
	    (config->buffer_size < PAGE || config->buffer_size > (has_pattern ? 256 * KIB : MIB)))
		return -EINVAL;
	if (has_pattern && config->pattern < PAGE)
		return -EFAULT;
	if (stream->configured)
		return -EALREADY;
	if (stream->used)
		return -EBUSY;
	return 0;
}

/* A power of two can be mapped, so those are chosen often. */
static size_t random_pattern_size(void)
{
	if (one_in(3))
		return 1 << random_below(13);
	return random_size(one_in(8) ? 64 * KIB : 300);
}

static uint32_t invalid_pattern_size(void)
{
	return one_in(2) ? 0 : 64 * KIB + random_size(INT32_MAX);
}

static void call_set_config(struct model *model)
{
	const uint32_t sizes[] = { 0, PAGE, 64 * KIB, 256 * KIB, MIB, 1U << 31 };
	struct pattern pattern = random_pattern(random_pattern_size());
	struct request request = { {
		.magic = mrand48(),
		.flags = random_below(8) | (one_in(16) ? 1U << random_below(32) : 0),
		.pattern_size = one_in(16) ? invalid_pattern_size() : pattern.size,
		.pattern = one_in(16) ? random_below(PAGE) : (uintptr_t)pattern.bytes,
		.length = one_in(4) ? near_either_limit() : random_size(8 * MIB),
		.buffer_size = one_in(3) ? near_boundary(sizes[random_below(6)]) :
					   PAGE + random_size(MIB / 8),
		.cache_size = mrand48(),
	} };
	size_t size = one_in(6) ? random_below(sizeof(request) + 1) : sizeof(request.config);
	struct stream *stream = &model->stream;
	int wanted;

	request.later[random_below(sizeof(request.later))] = one_in(2);
	wanted = -expected_config_error(&request, size, stream);
	require(error_of(ioctl(stream->fd, _IOC(_IOC_WRITE, 'Y', 0xe0, size), &request)) == wanted);
	if (!wanted) {
		stream->configured = true;
		stream->flags = request.config.flags;
		stream->length = stream->flags & YESDEV_LENGTH ? request.config.length : 0;
		if (stream->flags & YESDEV_BUFFER)
			stream->buffer_size = request.config.buffer_size;
	}
	if (!wanted && stream->flags & YESDEV_PATTERN)
		stream->pattern = pattern;
	else
		free((char *)pattern.bytes);
}

static void call_get_config(struct model *model)
{
	struct stream *stream = &model->stream;
	size_t room = random_size(MAX_COUNT), size = MIN(room, stream->pattern.size);
	struct yesdev_config config = { .pattern = (uintptr_t)model->buffer, .pattern_size = room };

	model->buffer[size] = '!';
	require(!ioctl(stream->fd, YESDEV_GET_CONFIG, &config));
	require(!memcmp(model->buffer, stream->pattern.bytes, size) && model->buffer[size] == '!');
	require(config.magic == YESDEV_MAGIC && config.flags == stream->flags);
	require(config.pattern_size == stream->pattern.size && config.length == stream->length);
	require(config.cache_size && config.cache_size % config.pattern_size == 0);
	require(config.buffer_size == MIN(stream->buffer_size ?: MIB, config.cache_size));
}

static void call_unknown_ioctl(struct model *model)
{
	int command = _IOC(random_below(4), 'Y', random_below(0xe0), random_below(100));

	require(error_of(ioctl(model->stream.fd, command, model->buffer)) == ENOTTY);
}

static void call_fdinfo(struct model *model)
{
	struct stream *stream = &model->stream;

	require(fd_number(stream->fd, "copy_bytes:") == stream->copied);
	require(fd_number(stream->fd, "reference_bytes:") == stream->referenced);
	require(queued(stream->fd) ==
		available(stream, stream->position, config_of(stream->fd).cache_size));
	require(poll(&(struct pollfd){ stream->fd, POLLIN }, 1, 0) == 1);
}

void start_model(struct model *model)
{
	*model = (struct model){ .buffer = allocate(MAX_COUNT + 1) };
	/* Room for a splice in pieces of half a page, and for the byte written after it. */
	make_pipe(model->pipe, 32 * PAGE);
	make_pipe(model->copy, 32 * PAGE);
	must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, model->socket));
	must(io_uring_queue_init(2, &model->ring, 0));
	reopen(model);
}

void random_call(struct model *model)
{
	static void (*const choices[])(struct model *model) = {
		reopen, call_set_config, call_get_config, call_unknown_ioctl, call_fdinfo,
		call_read, call_read, call_read_to_bad_address, call_io_uring,
		call_splice, call_splice, call_seek, call_seek, call_mmap,
	};
	struct stream *stream = &model->stream;

	calls++;
	if (!stream->configured && !stream->used && !one_in(4))
		call_set_config(model);
	else
		choices[random_below(sizeof(choices) / sizeof(*choices))](model);
	require(lseek(stream->fd, 0, SEEK_CUR) == stream->position);
}
