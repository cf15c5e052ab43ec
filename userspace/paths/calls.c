// SPDX-License-Identifier: GPL-2.0-only
/* Making one system call of a transfer step, and checking its result. */
#include <errno.h>
#include <fcntl.h>
#include <liburing.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "calls.h"
#include "failures.h"
#include "lib/cli.h"

/* A file's position is set to this before a call that must neither use it nor change it. */
#define SENTINEL_POSITION	7

static ssize_t call_through_ring(const struct transfer_step *step, const struct call_record *record)
{
	struct io_uring_sqe *request = io_uring_get_sqe(step->ring);
	int from = input_of(step), to = output_of(step);
	struct io_uring_cqe *completion;
	ssize_t result;

	if (record->call == URING_TEE)
		io_uring_prep_tee(request, from, to, record->size, record->flags);
	else
		io_uring_prep_splice(request, from, -1, to, -1, record->size, record->flags);
	result = io_uring_submit(step->ring);
	if (result < 0)
		return result;
	do
		result = io_uring_wait_cqe(step->ring, &completion);
	while (result == -EINTR);
	if (result < 0)
		return result;
	result = completion->res;
	io_uring_cqe_seen(step->ring, completion);
	return result;
}

/* The memory is in two parts, as a program's header and body might be. */
static ssize_t splice_memory(int pipe, char *bytes, const struct call_record *record)
{
	size_t first = record->size / 3;
	struct iovec parts[] = { { bytes, first }, { bytes + first, record->size - first } };

	return vmsplice(pipe, parts, ARRAY_SIZE(parts), record->flags);
}

/* Returns what the system call does, with errno set. */
static ssize_t call_directly(const struct transfer_step *step, const struct call_record *record,
			     off_t *offset)
{
	int from = input_of(step), to = output_of(step);
	size_t size = record->size;

	switch (record->call) {
	case TEE:
		return tee(from, to, size, record->flags);
	case SENDFILE:
		return sendfile(to, from, offset, size);
	case VMSPLICE:
		if (step->to->kind == MEMORY)
			return splice_memory(from, step->to->bytes + record->position, record);
		return splice_memory(to, step->from->bytes + record->position, record);
	case READ:
		return read(from, step->to->bytes + record->position, size);
	case WRITE:
		return write(to, step->from->bytes + record->position, size);
	default:
		return splice(from, is_file(step->from) ? offset : NULL, to,
			      is_file(step->to) ? offset : NULL, size, record->flags);
	}
}

/* tee() leaves its bytes in its input, so this removes them. */
static void discard_teed_bytes(int pipe, ssize_t size)
{
	static atomic_int null;

	if (!null)
		null = set_up(open("/dev/null", O_WRONLY), "open /dev/null");
	if (splice(pipe, NULL, null, NULL, size, SPLICE_F_NONBLOCK) != size)
		fail_round(NULL, "a wrong result: tee() took its %zd bytes from its input", size);
}

ssize_t make_call(const struct transfer_step *step, const struct call_record *record, off_t *offset)
{
	ssize_t result;

	if (step->ring) {
		result = call_through_ring(step, record);
	} else {
		result = call_directly(step, record, offset);
		if (result < 0)
			return -errno;
	}
	if (result > 0 && (record->call == TEE || record->call == URING_TEE))
		discard_teed_bytes(input_of(step), result);
	return result;
}

void check_bytes(const char *bytes, off_t position, size_t size, const char *what)
{
	size_t correct = 0;

	if (!memcmp(bytes, stream + position, size))
		return;
	while (bytes[correct] == stream[position + correct])
		correct++;
	fail_at_byte(position + correct, what);
}

/* @offset is what the last call left in its offset argument, if it had one. */
static void check_offsets(const struct transfer_step *step, int file, off_t offset)
{
	const struct call_record *record = &step->last;
	off_t expected = record->position + MAX(record->result, 0);
	off_t file_position = must(lseek(file, 0, SEEK_CUR), "lseek");

	if (record->by_offset && file_position != SENTINEL_POSITION)
		fail_round(step, "a wrong offset: it was given one, and moved the file's own");
	if (!record->by_offset)
		offset = file_position;
	if (offset != expected)
		fail_round(step, "a wrong offset: it moved by %jd",
			   (intmax_t)(offset - record->position));
}

/* The first step may use write(), so that the chain also carries pages that a pipe owns. */
static enum call choose_call(struct transfer_step *step)
{
	bool write_this_time;

	if (step != first_step())
		return step->call;
	write_this_time = nrand48(step->seed) % 2 == 0;
	if (chain->writes == WRITES_ALWAYS)
		return WRITE;
	if (chain->writes == WRITES_SOMETIMES && write_this_time)
		return WRITE;
	return step->call;
}

/* Returns the file that @call reads or writes, or -1 if it uses none. */
static int find_file(const struct transfer_step *step, enum call call)
{
	if (is_file(step->to))
		return output_of(step);
	if (is_file(step->from) && call != WRITE)
		return input_of(step);
	return -1;
}

static bool takes_flags(enum call call)
{
	return call != SENDFILE && call != READ && call != WRITE;
}

ssize_t try_call(struct transfer_step *step, size_t size)
{
	struct call_record *record = &step->last;
	enum call call = choose_call(step);
	int file = find_file(step, call);
	bool by_offset = file >= 0 && call != WRITE && nrand48(step->seed) % 2;
	off_t offset = step->moved;

	*record = (struct call_record){
		.call = call,
		.position = offset,
		.by_offset = by_offset,
		.size = size,
		.flags = takes_flags(call) ? step->flags : 0,
		.state = RUNNING,
	};
	if (file >= 0)
		must(lseek(file, by_offset ? SENTINEL_POSITION : offset, SEEK_SET), "lseek");
	record->result = make_call(step, record, by_offset ? &offset : NULL);
	record->state = RETURNED;
	if (record->result > 0 && (size_t)record->result > size)
		fail_round(step, "a wrong result: it is more than was asked");
	if (file >= 0)
		check_offsets(step, file, offset);
	return record->result;
}

/* The memory starts as zeros, and the stream has none. */
static void check_memory(const struct transfer_step *step, size_t size)
{
	const char *bytes = step->to->bytes + step->moved;

	check_bytes(bytes, step->moved, size, "a wrong byte");
	if (bytes[size] != 0)
		fail_round(step, "a wrong result: it wrote more than it said");
}

ssize_t transfer(struct transfer_step *step, size_t size)
{
	ssize_t result = try_call(step, size);

	/* The sink refuses a wrong byte with EILSEQ, and its position is then that of the byte. */
	if (result == -EILSEQ && step == last_step())
		fail_at_byte(must(lseek(output_of(step), 0, SEEK_CUR), "lseek"), "a wrong byte");
	if (result < 0 && result != -EAGAIN)
		fail_round(step, "a wrong result: %s", strerror(-result));
	if (result <= 0)
		return result;
	if (step->moved + result > chain->offered)
		fail_round(step, "a wrong result: it is more than there was");
	step->log[step->logged % LOG_SIZE] = step->last;
	step->logged++;
	if (step->to->bytes)
		check_memory(step, result);
	step->moved += result;
	return result;
}

size_t random_call_size(struct transfer_step *step)
{
	size_t waiting = MAX(count_waiting(step), 1);
	size_t odd = nrand48(step->seed) | 1;
	size_t largest = step->ring ? INT_MAX : SSIZE_MAX - STREAM_SIZE;
	const size_t sizes[] = {
		1, odd % 128, PAGE - 1, PAGE, PAGE + 1, odd % CHUNK, odd % (8 * CHUNK), CHUNK,
		waiting, waiting + odd % PAGE, largest,
	};
	size_t size = sizes[nrand48(step->seed) % ARRAY_SIZE(sizes)];

	/* Memory and the device would give whatever is asked, even beyond the bytes that wait. */
	if (step->from->bytes)
		return MIN(size, waiting);
	if (step->to->bytes)
		return MIN(size, STREAM_SIZE - 1);
	return size;
}

static void set_o_nonblock(int fd)
{
	/* Memory has no descriptor. */
	if (fd >= 0)
		must(fcntl(fd, F_SETFL, O_NONBLOCK), "F_SETFL");
}

/* Between two pipes, either SPLICE_F_NONBLOCK or O_NONBLOCK must be enough alone. */
void make_nonblocking(struct transfer_step *step)
{
	enum { BY_FLAG, BY_DESCRIPTORS, BY_BOTH, METHODS } method = BY_BOTH;

	if (is_pipe(step->from) && is_pipe(step->to) && !step->ring)
		method = nrand48(step->seed) % METHODS;
	step->flags = method == BY_DESCRIPTORS ? 0 : SPLICE_F_NONBLOCK;
	if (method != BY_FLAG) {
		set_o_nonblock(input_of(step));
		set_o_nonblock(output_of(step));
	}
}
