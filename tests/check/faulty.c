// SPDX-License-Identifier: GPL-2.0-only
/*
 * faulty BUG: a relay with one everyday bug, which a fast, blocking pipe of letters never shows.
 * With $SMALL set, it reads a page at a time.
 */
#include <sys/uio.h>

#include "support.h"

static const char *bug;
static char bytes[64 * KIB + 1] __attribute__((aligned(64 * KIB)));

static bool has(const char *name)
{
	return !strcmp(bug, name);
}

static void await(int fd, short event)
{
	poll(&(struct pollfd){ fd, event }, 1, has(fd ? "spin-output" : "spin-input") ? 0 : -1);
}

static size_t take(void)
{
	if (has("idle") && !poll(&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, 1800))
		return 0;
	for (;;) {
		ssize_t got = read(STDIN_FILENO, bytes, getenv("SMALL") ? PAGE : sizeof(bytes) - 1);

		if (got >= 0)
			return got;
		if (has(errno == EAGAIN ? "eagain" : errno == EINTR ? "eintr" : "read-error"))
			return 0;
		if (errno != EAGAIN && errno != EINTR)
			exit(1);
		await(STDIN_FILENO, POLLIN);
	}
}

static void give(const char *next, size_t size)
{
	while (size) {
		ssize_t put = has("vmsplice") ?
			      vmsplice(STDOUT_FILENO, &(struct iovec){ (char *)next, size }, 1, 0) :
			      write(STDOUT_FILENO, next, size);

		if (has(put >= 0 ? "short-write" : errno == EPIPE ? "epipe" :
			errno == ENOSPC ? "write-error" : errno == EFBIG ? "full-disk" : ""))
			return;
		if (put < 0 && errno != EAGAIN)
			exit(1);
		if (put < 0)
			await(STDOUT_FILENO, POLLOUT);
		next += MAX(put, 0);
		size -= MAX(put, 0);
	}
}

/* Returns how many of these bytes come before a line grows past $LIMIT. */
static size_t count_fitting(size_t size)
{
	size_t limit = atol(getenv("LIMIT") ?: "65536");
	static size_t line_length;

	for (size_t i = 0; i < size; i++) {
		line_length = bytes[i] == '\n' ? 0 : line_length + 1;
		if (line_length > limit)
			return i;
	}
	return size;
}

static int splice_through_a_pipe(void)
{
	ssize_t got, put;
	int ends[2];

	make_pipe(ends, MIB);
	while ((got = splice(STDIN_FILENO, NULL, ends[1], NULL, 64 * KIB, 0)) > 0) {
		do
			put = must(splice(ends[0], NULL, STDOUT_FILENO, NULL, got, 0));
		while ((got -= put) && !has("undrained"));
	}
	return got && !has("splice-error");
}

int main(int argc, char *argv[])
{
	bool first = true;
	unsigned int total = 0;

	bug = argv[1];
	if (has("undrained") || has("splice-error"))
		return splice_through_a_pipe();
	for (size_t size; (size = take());) {
		bytes[size] = '\0';
		if (has("strlen"))
			size = strlen(bytes);
		if (has("tail") && size % 512 == 1 && size > 512)
			size--;
		/* As a decoder does with half a character. */
		if (has("decode") && size < 4 && (*bytes & 0xc0) == 0x80)
			*bytes = '?';
		if (has("bom") && first && size < 4 && *bytes == '\xef')
			size = 0;
		if (has("whole-bom") && first && !strncmp(bytes, "\xef\xbb\xbf", 3))
			memmove(bytes, bytes + 3, size -= 3);
		if (has("overflow") && __builtin_add_overflow(total, size, &total))
			break;
		if ((has("long-line") || has("long-line-error")) && count_fitting(size) < size)
			return has("long-line-error");
		first = false;
		if (has("sparse") && !*bytes && !memcmp(bytes, bytes + 1, size) && size > 1 &&
		    lseek(STDOUT_FILENO, size, SEEK_CUR) > 0)
			continue;
		if (has("delay") && size == 64)
			usleep(200000);
		give(bytes, size);
	}
	return 0;
}
