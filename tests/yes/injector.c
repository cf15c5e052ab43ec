// SPDX-License-Identifier: GPL-2.0-only
/*
 * The fault injector. The engine is linked with --wrap, so that its calls of NAME arrive at
 * __wrap_NAME, which is defined here.
 */
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <time.h>

#include "injector.h"

#define MAX_COUNTERS		256
/* No set-up takes nearly this many calls, so an engine that makes them with no output spins. */
#define MAX_IDLE_CALLS		100000
/* On the simulated clock, read() copies this many bytes per second. */
#define READ_SPEED		1e9
#define SECONDS_PER_READING	0.0000001

struct counter {
	const void *key;
	bool writes_output;
	unsigned int count;
};

/* One call, from its start to its end. */
struct attempt {
	struct traced_call *traced;
	bool writes_output;
	bool fails;
	size_t size;		/* the most bytes that it may move */
};

static struct injection *injection;
static struct counter by_name[MAX_COUNTERS], by_site[MAX_COUNTERS];
static unsigned int idle_calls;
static double seconds_in_calls;

void start_injection(struct injection *wanted)
{
	injection = wanted;
	injection->position = 0;
	injection->traced = 0;
}

static void abort_with(const char *reason)
{
	fprintf(stderr, "# %s\n", reason);
	abort();
}

static unsigned int count_call(struct counter *counters, const void *key, bool writes_output)
{
	for (struct counter *counter = counters; counter < counters + MAX_COUNTERS; counter++) {
		if (!counter->key)
			*counter = (struct counter){ key, writes_output };
		if (counter->key == key && counter->writes_output == writes_output)
			return ++counter->count;
	}
	abort_with("The engine makes calls from more places than the test can count.");
	return 0;
}

static struct traced_call *trace(struct call call, const void *site)
{
	unsigned int repeats = count_call(by_site, site, call.writes_output);

	if ((repeats > 3 && !powerof2(repeats)) || injection->fault.effect != NO_EFFECT)
		return NULL;
	if (injection->traced == MAX_TRACED)
		abort_with("The engine makes more calls than the test can list.");
	injection->trace[injection->traced] = (struct traced_call){ call };
	return &injection->trace[injection->traced++];
}

static bool is_target(const struct fault *fault, struct call call)
{
	if (fault->effect == NO_EFFECT || strcmp(fault->call.name, call.name))
		return false;
	if (fault->call.writes_output != call.writes_output)
		return false;
	if (fault->persists)
		return call.number >= fault->call.number;
	return call.number == fault->call.number;
}

static struct attempt begin(const char *name, const void *site, int destination, size_t size)
{
	struct call call = { name + strlen("__wrap_"), destination == injection->output };
	struct attempt attempt = { .writes_output = call.writes_output, .size = size };
	const struct fault *fault = &injection->fault;

	if (++idle_calls > MAX_IDLE_CALLS)
		abort_with("The engine spins.");
	if (injection->position < injection->from)
		return attempt;
	call.number = count_call(by_name, name, call.writes_output);
	attempt.traced = trace(call, site);
	if (!is_target(fault, call))
		return attempt;

	if (!injection->has_fired)
		injection->fired_at = injection->position;
	injection->has_fired = true;
	attempt.fails = fault->effect == FAILS;
	if (fault->effect == MOVES_LESS)
		attempt.size = MIN(size, fault->limit);
	if (fault->effect == MOVES_HALF)
		attempt.size = size - size / 2;
	return attempt;
}

#define BEGIN(destination, size) begin(__func__, __builtin_return_address(0), destination, size)
/* For a call that moves no bytes. */
#define MUST_FAIL() (BEGIN(-1, 0).fails)

static int failure(void)
{
	errno = injection->fault.error;
	return -1;
}

static ssize_t end(struct attempt attempt, ssize_t moved)
{
	if (moved <= 0)
		return moved;
	if (attempt.traced)
		attempt.traced->moved = moved;
	if (attempt.writes_output) {
		injection->position += moved;
		idle_calls = 0;
	}
	return moved;
}

static size_t total_size(const struct iovec *parts, size_t count)
{
	size_t total = 0;

	for (size_t i = 0; i < count; i++)
		total += parts[i].iov_len;
	return total;
}

/* Returns a copy of @parts that ends after @size bytes, and is valid until the next call. */
static const struct iovec *shorten(const struct iovec *parts, size_t count, size_t size)
{
	static struct iovec copy[UIO_MAXIOV];

	for (size_t i = 0; i < count; i++) {
		copy[i] = (struct iovec){ parts[i].iov_base, MIN(parts[i].iov_len, size) };
		size -= copy[i].iov_len;
	}
	return copy;
}

ssize_t __wrap_read(int fd, void *bytes, size_t size)
{
	struct attempt attempt = BEGIN(-1, size);
	ssize_t moved = attempt.fails ? failure() : read(fd, bytes, attempt.size);

	if (moved > 0)
		seconds_in_calls += moved / READ_SPEED;
	return end(attempt, moved);
}

ssize_t __wrap_write(int fd, const void *bytes, size_t size)
{
	struct attempt attempt = BEGIN(fd, size);

	return attempt.fails ? failure() : end(attempt, write(fd, bytes, attempt.size));
}

ssize_t __wrap_writev(int fd, const struct iovec *parts, int count)
{
	struct attempt attempt = BEGIN(fd, total_size(parts, count));

	if (attempt.fails)
		return failure();
	return end(attempt, writev(fd, shorten(parts, count, attempt.size), count));
}

ssize_t __wrap_vmsplice(int fd, const struct iovec *parts, size_t count, unsigned int flags)
{
	struct attempt attempt = BEGIN(fd, total_size(parts, count));

	if (attempt.fails)
		return failure();
	return end(attempt, vmsplice(fd, shorten(parts, count, attempt.size), count, flags));
}

ssize_t __wrap_splice(int from, loff_t *from_offset, int to, loff_t *to_offset, size_t size,
		      unsigned int flags)
{
	struct attempt attempt = BEGIN(to, size);

	if (attempt.fails)
		return failure();
	return end(attempt, splice(from, from_offset, to, to_offset, attempt.size, flags));
}

ssize_t __wrap_tee(int from, int to, size_t size, unsigned int flags)
{
	struct attempt attempt = BEGIN(to, size);

	return attempt.fails ? failure() : end(attempt, tee(from, to, attempt.size, flags));
}

int __wrap_pipe2(int ends[2], int flags)
{
	/* A new pipe means that a batch is being reloaded. Trace those calls from the start. */
	memset(by_site, 0, sizeof(by_site));
	return MUST_FAIL() ? failure() : pipe2(ends, flags);
}

int __wrap_socketpair(int domain, int type, int protocol, int ends[2])
{
	return MUST_FAIL() ? failure() : socketpair(domain, type, protocol, ends);
}

/* The engine creates no file, so it passes no mode. */
int __wrap_open(const char *path, int flags, ...)
{
	return MUST_FAIL() ? failure() : open(path, flags);
}

int __wrap_dup(int fd)
{
	return MUST_FAIL() ? failure() : dup(fd);
}

/* Linux releases the descriptor even when close() fails. */
int __wrap_close(int fd)
{
	bool fails = MUST_FAIL();
	int result = close(fd);

	if (result && fd >= 0)
		abort_with("The engine closed a descriptor that was not open.");
	return fails ? failure() : result;
}

/* Like the C library, these three pass on one word, whether or not the request has an argument. */
#define WORD_AFTER(parameter) ({			\
	va_list rest;					\
	unsigned long word;				\
							\
	va_start(rest, parameter);			\
	word = va_arg(rest, unsigned long);		\
	va_end(rest);					\
	word;						\
})

int __wrap_fcntl(int fd, int request, ...)
{
	return MUST_FAIL() ? failure() : fcntl(fd, request, WORD_AFTER(request));
}

int __wrap_ioctl(int fd, unsigned long request, ...)
{
	return MUST_FAIL() ? failure() : ioctl(fd, request, WORD_AFTER(request));
}

int __wrap_prctl(int request, ...)
{
	return MUST_FAIL() ? failure() : prctl(request, WORD_AFTER(request), 0UL, 0UL, 0UL);
}

int __wrap_fstat(int fd, struct stat *status)
{
	return MUST_FAIL() ? failure() : fstat(fd, status);
}

int __wrap_stat(const char *path, struct stat *status)
{
	return MUST_FAIL() ? failure() : stat(path, status);
}

off_t __wrap_lseek(int fd, off_t offset, int whence)
{
	return MUST_FAIL() ? failure() : lseek(fd, offset, whence);
}

int __wrap_getsockopt(int fd, int level, int name, void *value, socklen_t *size)
{
	return MUST_FAIL() ? failure() : getsockopt(fd, level, name, value, size);
}

int __wrap_setsockopt(int fd, int level, int name, const void *value, socklen_t size)
{
	return MUST_FAIL() ? failure() : setsockopt(fd, level, name, value, size);
}

/* It waits even when it fails. Otherwise a reader that is short of CPU time would imply a spin. */
int __wrap_poll(struct pollfd *files, nfds_t count, int timeout)
{
	bool fails = MUST_FAIL();
	int result = poll(files, count, timeout);

	return fails ? failure() : result;
}

int __wrap_sched_yield(void)
{
	return MUST_FAIL() ? failure() : sched_yield();
}

/* The engine chooses the time by the simulated clock, so a real sleep would only slow the test. */
int __wrap_usleep(useconds_t microseconds)
{
	return MUST_FAIL() ? failure() : sched_yield();
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
	double seconds = 1000 + seconds_in_calls + injection->seconds_at(injection->position);

	if (MUST_FAIL())
		return failure();
	seconds_in_calls += SECONDS_PER_READING;
	time->tv_sec = seconds;
	time->tv_nsec = (seconds - time->tv_sec) * 1e9;
	return 0;
}

void *__wrap_malloc(size_t size)
{
	if (!MUST_FAIL())
		return malloc(size);
	errno = ENOMEM;
	return NULL;
}

/* These are glibc's names for the same calls, when offsets have 64 bits. */
#define SAME_AS(name) __attribute__((alias(#name)))

typeof(__wrap_open) __wrap_open64 SAME_AS(__wrap_open);
typeof(__wrap_fcntl) __wrap_fcntl64 SAME_AS(__wrap_fcntl);
typeof(__wrap_fstat) __wrap_fstat64 SAME_AS(__wrap_fstat);
typeof(__wrap_stat) __wrap_stat64 SAME_AS(__wrap_stat);
typeof(__wrap_lseek) __wrap_lseek64 SAME_AS(__wrap_lseek);
