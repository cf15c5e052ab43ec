// SPDX-License-Identifier: GPL-2.0-only
/*
 * faulty BUG: a relay with one everyday bug, which a fast, blocking pipe of letters never reveals.
 * With the bug "none" it is correct. With $SMALL set, it reads a page at a time. $LIMIT is the
 * longest line that the bugs "long-line" and "long-line-error" accept.
 */
#include <sys/uio.h>

#include "support.h"

static const char *bug;
static char bytes[64 * KIB + 1] __attribute__((aligned(64 * KIB)));

static bool has_bug(const char *name)
{
	return !strcmp(bug, name);
}

/* With @spins set, this returns at once, so that the caller retries in a busy loop. */
static void await(int fd, short event, bool spins)
{
	if (poll(&(struct pollfd){ fd, event }, 1, spins ? 0 : -1) < 0 && errno != EINTR)
		exit(1);
}

static bool takes_error_for_end(int error)
{
	if (error == EAGAIN)
		return has_bug("eagain");
	if (error == EINTR)
		return has_bug("eintr");
	return has_bug("read-error");
}

/* Reads into @bytes. Returns how many, or 0 at what this relay believes to be the end. */
static size_t read_block(void)
{
	size_t size = getenv("SMALL") ? PAGE : sizeof(bytes) - 1;

	if (has_bug("idle") && !must(poll(&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, 1800)))
		return 0;
	for (;;) {
		ssize_t got = read(STDIN_FILENO, bytes, size);

		if (got >= 0)
			return got;
		if (takes_error_for_end(errno))
			return 0;
		if (errno != EAGAIN && errno != EINTR)
			exit(1);
		await(STDIN_FILENO, POLLIN, has_bug("spin-input"));
	}
}

static bool ignores_write_error(int error)
{
	if (error == EPIPE)
		return has_bug("epipe");
	if (error == ENOSPC)
		return has_bug("write-error");
	return error == EFBIG && has_bug("full-disk");
}

static ssize_t write_once(const char *next, size_t size)
{
	if (has_bug("vmsplice"))
		return vmsplice(STDOUT_FILENO, &(struct iovec){ (char *)next, size }, 1, 0);
	return write(STDOUT_FILENO, next, size);
}

static void write_block(const char *next, size_t size)
{
	while (size) {
		ssize_t written = write_once(next, size);

		if (written >= 0 && has_bug("short-write"))
			return;
		if (written >= 0) {
			next += written;
			size -= written;
			continue;
		}
		if (ignores_write_error(errno))
			return;
		if (errno != EAGAIN)
			exit(1);
		await(STDOUT_FILENO, POLLOUT, has_bug("spin-output"));
	}
}

/* Returns whether a line grows past $LIMIT within this block. */
static bool exceeds_line_limit(size_t size)
{
	size_t limit = atol(getenv("LIMIT") ?: "65536");
	static size_t line_length;

	for (size_t i = 0; i < size; i++) {
		line_length = bytes[i] == '\n' ? 0 : line_length + 1;
		if (line_length > limit)
			return true;
	}
	return false;
}

/* Returns the exit status. */
static int splice_through_a_pipe(void)
{
	int ends[2];

	make_pipe(ends, MIB);
	for (;;) {
		ssize_t queued = splice(STDIN_FILENO, NULL, ends[1], NULL, 64 * KIB, 0);

		if (queued < 0 && !has_bug("splice-error"))
			return 1;
		if (queued <= 0)
			return 0;
		do
			queued -= must(splice(ends[0], NULL, STDOUT_FILENO, NULL, queued, 0));
		while (queued && !has_bug("undrained"));
	}
}

/* Applies the bugs that alter a block's bytes, and returns its new size. */
static size_t corrupt_block(size_t size, bool is_first)
{
	bytes[size] = '\0';
	if (has_bug("strlen"))
		return strlen(bytes);
	if (has_bug("tail") && size % 512 == 1 && size > 512)
		return size - 1;
	/* A decoder does this to the second half of a character that was split between reads. */
	if (has_bug("decode") && size < 4 && (*bytes & 0xc0) == 0x80)
		*bytes = '?';
	if (has_bug("bom") && is_first && size < 4 && *bytes == '\xef')
		return 0;
	if (has_bug("whole-bom") && is_first && !strncmp(bytes, "\xef\xbb\xbf", 3)) {
		memmove(bytes, bytes + 3, size - 3);
		return size - 3;
	}
	return size;
}

/* Seeks over a block of zeros, and returns whether that worked. It fails on a pipe. */
static bool skip_as_hole(size_t size)
{
	if (size <= 1 || bytes[0] || memcmp(bytes, bytes + 1, size))
		return false;
	return lseek(STDOUT_FILENO, size, SEEK_CUR) > 0;
}

int main(int argc, char *argv[])
{
	unsigned int total = 0;

	bug = argv[1];
	if (has_bug("undrained") || has_bug("splice-error"))
		return splice_through_a_pipe();
	for (bool is_first = true;; is_first = false) {
		size_t size = read_block();

		if (!size)
			return 0;
		size = corrupt_block(size, is_first);
		if (has_bug("overflow") && __builtin_add_overflow(total, size, &total))
			return 0;
		if (has_bug("long-line") && exceeds_line_limit(size))
			return 0;
		if (has_bug("long-line-error") && exceeds_line_limit(size))
			return 1;
		if (has_bug("sparse") && skip_as_hole(size))
			continue;
		if (has_bug("delay") && size == 64)
			usleep(200000);
		write_block(bytes, size);
	}
}
