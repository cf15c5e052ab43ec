// SPDX-License-Identifier: GPL-2.0-only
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
#include "faults.h"
#include "lib/cli.h"

/* A file's own position is put here when a call must leave it alone. */
#define DECOY	7

static ssize_t call_through_ring(const struct leg *leg, const struct record *record)
{
	struct io_uring_sqe *request = io_uring_get_sqe(leg->ring);
	int from = leg->from->ends[0], to = leg->to->ends[1];
	struct io_uring_cqe *done;
	ssize_t result;

	if (record->call == URING_TEE)
		io_uring_prep_tee(request, from, to, record->size, record->flags);
	else
		io_uring_prep_splice(request, from, -1, to, -1, record->size, record->flags);
	io_uring_submit(leg->ring);
	do
		result = io_uring_wait_cqe(leg->ring, &done);
	while (result == -EINTR);
	if (result)
		return result;
	result = done->res;
	io_uring_cqe_seen(leg->ring, done);
	return result;
}

/* The memory is in two parts, as a program's header and body might be. */
static ssize_t splice_memory(int pipe, char *bytes, const struct record *record)
{
	size_t first = record->size / 3;
	struct iovec parts[] = { { bytes, first }, { bytes + first, record->size - first } };

	return vmsplice(pipe, parts, 2, record->flags);
}

static ssize_t call_directly(const struct leg *leg, const struct record *record, off_t *offset)
{
	int from = leg->from->ends[0], to = leg->to->ends[1];
	bool reads = leg->to->kind == MEMORY;
	char *memory = reads ? leg->to->bytes : leg->from->bytes;
	size_t size = record->size;

	switch (record->call) {
	case TEE:
		return tee(from, to, size, record->flags);
	case SENDFILE:
		return sendfile(to, from, offset, size);
	case VMSPLICE:
		return splice_memory(reads ? from : to, memory + record->position, record);
	case READ:
		return read(from, memory + record->position, size);
	case WRITE:
		return write(to, memory + record->position, size);
	default:
		return splice(from, is_file(leg->from) ? offset : NULL, to,
			      is_file(leg->to) ? offset : NULL, size, record->flags);
	}
}

/* tee() leaves the bytes in its input. */
static void discard(int pipe, ssize_t size)
{
	static atomic_int null;

	null = null ?: must(open("/dev/null", O_WRONLY), "open");
	if (splice(pipe, NULL, null, NULL, size, SPLICE_F_NONBLOCK) != size)
		fault(NULL, "a wrong result: tee() took its %zd bytes from its input", size);
}

ssize_t make_call(const struct leg *leg, const struct record *record, off_t *offset)
{
	ssize_t result = leg->ring ? call_through_ring(leg, record) :
				     call_directly(leg, record, offset);

	if (result < 0 && !leg->ring)
		return -errno;
	if (result > 0 && (record->call == TEE || record->call == URING_TEE))
		discard(leg->from->ends[0], result);
	return result;
}

void check_bytes(const char *bytes, off_t position, size_t size, const char *what)
{
	if (!memcmp(bytes, stream + position, size))
		return;
	while (*bytes++ == stream[position])
		position++;
	fault_at(position, what);
}

static void check_offsets(const struct leg *leg, int file, off_t offset)
{
	const struct record *record = &leg->last;
	off_t end = record->position + MAX(record->result, 0), own = lseek(file, 0, SEEK_CUR);

	if (record->by_offset && own != DECOY)
		fault(leg, "a wrong offset: it was given one, and moved the file's own");
	if (!record->by_offset)
		offset = own;
	if (offset != end)
		fault(leg, "a wrong offset: it moved by %jd",
		      (intmax_t)(offset - record->position));
}

ssize_t try_call(struct leg *leg, size_t size)
{
	struct record *record = &leg->last;
	bool writes = leg == chain->legs && nrand48(leg->seed) % 2 < chain->written;
	enum call call = writes ? WRITE : leg->call;
	int file = is_file(leg->to) ? leg->to->ends[1] :
		   is_file(leg->from) && !writes ? leg->from->ends[0] : -1;
	bool by_offset = file >= 0 && call != WRITE && nrand48(leg->seed) % 2;
	off_t offset = leg->moved;

	*record = (struct record){ .call = call, .position = offset, .size = size, .state = RUNNING,
				   .by_offset = by_offset,
				   .flags = call == SENDFILE || call == READ || call == WRITE ?
					    0 : leg->flags };
	if (file >= 0)
		must(lseek(file, record->by_offset ? DECOY : offset, SEEK_SET), "lseek");
	record->result = make_call(leg, record, record->by_offset ? &offset : NULL);
	record->state = RETURNED;
	if (record->result > 0 && (size_t)record->result > size)
		fault(leg, "a wrong result: it is more than was asked");
	if (file >= 0)
		check_offsets(leg, file, offset);
	return record->result;
}

ssize_t take_step(struct leg *leg, size_t size)
{
	ssize_t result = try_call(leg, size);
	const char *bytes = leg->to->bytes;

	if (result == -EILSEQ && leg == last_leg())
		fault_at(lseek(leg->to->ends[1], 0, SEEK_CUR), "a wrong byte");
	if (result < 0 && result != -EAGAIN)
		fault(leg, "a wrong result: %s", strerror(-result));
	if (result <= 0)
		return result;
	if (leg->moved + result > chain->offered)
		fault(leg, "a wrong result: it is more than there was");
	leg->log[leg->logged++ % LOG_SIZE] = leg->last;
	if (bytes)
		check_bytes(bytes + leg->moved, leg->moved, result, "a wrong byte");
	if (bytes && bytes[leg->moved + result])
		fault(leg, "a wrong result: it wrote more than it said");
	leg->moved += result;
	return result;
}

size_t draw_size(struct leg *leg)
{
	size_t waiting = MAX(count_waiting(leg), 1), odd = nrand48(leg->seed) | 1;
	const size_t sizes[] = {
		1, odd % 128, PAGE - 1, PAGE, PAGE + 1, odd % STEP, odd % (8 * STEP), STEP,
		waiting, waiting + odd % PAGE, leg->ring ? INT_MAX : SSIZE_MAX - LENGTH,
	};
	size_t size = sizes[nrand48(leg->seed) % ARRAY_SIZE(sizes)];

	if (leg->from->bytes)
		return MIN(size, waiting);
	return leg->to->bytes ? MIN(size, LENGTH - 1) : size;
}

/* Between two pipes, either the flag or the descriptors may say so. */
void stop_blocking(struct leg *leg)
{
	bool pipes = is_pipe(leg->from) && is_pipe(leg->to) && !leg->ring;
	int way = pipes ? nrand48(leg->seed) % 3 : 2;

	leg->flags = way == 1 ? 0 : SPLICE_F_NONBLOCK;
	if (!way)
		return;
	fcntl(leg->from->ends[0], F_SETFL, O_NONBLOCK);
	fcntl(leg->to->ends[1], F_SETFL, O_NONBLOCK);
}
