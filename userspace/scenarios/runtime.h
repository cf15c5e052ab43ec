/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Running a scenario, which is a numbered list of calls, and printing all that a program could see.
 *
 * This text has two users. interpreter.c includes it, and scripts/yesvm/behaviour/reproducer.py
 * copies it into each standalone program, leaving out the definitions that the program does not
 * use. So it needs only the C library, and each definition is a paragraph that defines one name.
 */
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define MAX_FDS		64

#define MAX_THREADS	64

#define MEMORY_SIZE	(2 << 20)

static long make_call(int number);

/* The scenario's descriptors. One that was never opened is -1. */
static int fd[MAX_FDS];

/* The number of the latest call. Earlier ones may still be asleep. */
static int step;

/* What a thread knows about the call that it is making. */
static __thread struct {
	int number;
	long result;
	/* Each of these prints what the call left in one of its arguments. */
	void (*printers[4])(void);
	int printer_count;
} call;

static void require(int succeeded, const char *what)
{
	if (succeeded)
		return;
	printf("cannot run the scenario: %s: %s\n", what, strerror(errno));
	exit(125);
}

static void print_after_call(void (*printer)(void))
{
	call.printers[call.printer_count++] = printer;
}

/* Returns the end of some memory. An inaccessible page follows it. */
static char *map_before_hole(void)
{
	char *start = mmap(NULL, MEMORY_SIZE + 4096, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	require(start != MAP_FAILED, "mmap");
	require(!mprotect(start + MEMORY_SIZE, 4096, PROT_NONE), "mprotect");
	return start + MEMORY_SIZE;
}

/* Returns @size bytes to write. A call that asks for more runs into an inaccessible page. */
static void *data(long size)
{
	static char *end;

	if (!end) {
		end = map_before_hole();
		/* No two pages are the same. */
		for (long i = 1; i <= MEMORY_SIZE; i++)
			end[-i] = (i * 0x9e3779b97f4a7c15) >> 56 ^ i >> 13;
	}
	return end - size;
}

static __thread unsigned char *received;

static void print_checksum(void)
{
	unsigned long sum = 0, word;
	long i;

	if (call.result <= 0)
		return;
	for (i = 0; i + 8 <= call.result; i += 8) {
		memcpy(&word, received + i, sizeof(word));
		sum = (sum ^ sum >> 29) * 1000003 + word;
	}
	for (; i < call.result; i++)
		sum = sum * 1000003 + received[i];
	printf("  %d data: checksum %lx\n", call.number, sum);
}

/* Returns room for @size bytes, which an inaccessible page follows. */
static void *buffer(long size)
{
	static char *end;

	if (!end)
		end = map_before_hole();
	received = (unsigned char *)end - size;
	print_after_call(print_checksum);
	return end - size;
}

/* Cuts the @size bytes at @start into @count equal pieces. */
static struct iovec *pieces(char *start, long size, long count)
{
	static __thread struct iovec vector[64];

	for (long i = 0; i < count; i++) {
		vector[i].iov_base = start + size * i / count;
		vector[i].iov_len = size * (i + 1) / count - size * i / count;
	}
	return vector;
}

static __thread off_t offsets[2];

static void print_offsets(void)
{
	printf("  %d offsets: %ld and %ld\n", call.number, offsets[0], offsets[1]);
}

/* @which is 0 for a call's input, and 1 for its output. */
static off_t *offset(long which, long value)
{
	if (!call.printer_count) {
		memset(offsets, 0, sizeof(offsets));
		print_after_call(print_offsets);
	}
	offsets[which] = value;
	return &offsets[which];
}

static __thread int integer_value;

static void print_integer(void)
{
	printf("  %d value: %d\n", call.number, integer_value);
}

static void *integer(long value)
{
	integer_value = value;
	print_after_call(print_integer);
	return &integer_value;
}

static __thread struct pollfd polled;

static void print_polled(void)
{
	printf("  %d events: %#x\n", call.number, polled.revents);
}

static struct pollfd *poll_for(long file, long events)
{
	polled = (struct pollfd){ .fd = file, .events = events };
	print_after_call(print_polled);
	return &polled;
}

static struct epoll_event *interest(long events, long tag)
{
	static struct epoll_event event;

	event = (struct epoll_event){ .events = events, .data.u32 = tag };
	return &event;
}

static struct epoll_event ready[8];

static void print_ready(void)
{
	for (long i = 0; i < call.result; i++)
		printf("  %d events: %#x for %u\n", call.number, ready[i].events,
		       ready[i].data.u32);
}

static struct epoll_event *ready_events(void)
{
	print_after_call(print_ready);
	return ready;
}

/* The watched files are not folders, so no event has a name, and each is four numbers. */
static struct {
	int watch;
	unsigned int mask, cookie, name_length;
} notified[64];

static const char *name_inotify_event(unsigned int mask)
{
	static const char *const names[] = {
		"IN_ACCESS", "IN_MODIFY", "IN_ATTRIB", "IN_CLOSE_WRITE", "IN_CLOSE_NOWRITE",
		"IN_OPEN",
	};
	static char other[16];

	if (mask && mask <= IN_OPEN)
		return names[ffs(mask) - 1];
	snprintf(other, sizeof(other), "%#x", mask);
	return other;
}

static void print_notified(void)
{
	for (long i = 0; i < call.result / (long)sizeof(*notified); i++)
		printf("  %d inotify: %s for watch %d\n", call.number,
		       name_inotify_event(notified[i].mask), notified[i].watch);
}

static void *inotify_events(void)
{
	print_after_call(print_notified);
	return notified;
}

static struct stat file_status;

static void print_status(void)
{
	if (call.result < 0)
		return;
	printf("  %d mode: %#o\n", call.number, file_status.st_mode);
	printf("  %d owner: %s\n", call.number, file_status.st_uid ? "user" : "root");
	printf("  %d group: %s\n", call.number, file_status.st_gid ? "user" : "root");
	printf("  %d size: %ld\n", call.number, file_status.st_size);
	printf("  %d atime: %s\n", call.number, file_status.st_atime ? "recent" : "zero");
	printf("  %d mtime: %s\n", call.number, file_status.st_mtime ? "recent" : "zero");
}

static struct stat *status(void)
{
	print_after_call(print_status);
	return &file_status;
}

/* Once a file's times are zero, any update shows, however coarse the clock is. */
static const struct timespec zero_times[2];

static struct rlimit *limit(long value)
{
	static struct rlimit both;

	both = (struct rlimit){ .rlim_cur = value, .rlim_max = value };
	return &both;
}

/* getsockname() fills this in, and connect() uses it. */
static struct sockaddr address;

/* Returns a name by which @file can be opened again. */
static const char *path_of(long file)
{
	static __thread char path[40];

	snprintf(path, sizeof(path), "/proc/self/fd/%ld", file);
	return path;
}

/* Makes a FIFO that nobody has opened yet, and returns an O_PATH descriptor of it. */
static int make_fifo(void)
{
	char path[40];
	int file;

	snprintf(path, sizeof(path), "/dev/shm/fifo-%d", getpid());
	if (mkfifo(path, 0600))
		return -1;
	file = open(path, O_PATH);
	require(!unlink(path), "unlink");
	return file;
}

/* A scenario changes one sysctl at most. */
static struct {
	int file;
	char old_value[32];
} sysctl;

static void restore_sysctl(void)
{
	/* The C library's own function would send a signal to every thread. */
	require(!syscall(SYS_setresuid, -1, 0, -1), "setresuid");
	require(pwrite(sysctl.file, sysctl.old_value, strlen(sysctl.old_value), 0) > 0, "pwrite");
}

/* Returns the value that the sysctl then has. Its old value comes back when the program exits. */
static long set_sysctl(const char *path, long value)
{
	int opened = open(path, O_RDWR);
	char text[32];

	require(opened >= 0, path);
	/* The scenario's own calls never use a descriptor this high, even by mistake. */
	sysctl.file = dup2(opened, 255);
	require(sysctl.file >= 0 && !close(opened), "dup2");
	require(read(sysctl.file, sysctl.old_value, sizeof(sysctl.old_value) - 1) > 0, "read");
	require(!atexit(restore_sysctl), "atexit");
	if (pwrite(sysctl.file, text, sprintf(text, "%ld\n", value), 0) < 0)
		return -1;
	memset(text, 0, sizeof(text));
	require(pread(sysctl.file, text, sizeof(text) - 1, 0) > 0, "pread");
	return atol(text);
}

/* Becomes an ordinary user, and makes pipes until the default quota has only @pages left. */
static int use_up_quota(long pages)
{
	long wanted = 16384 - pages, size = 256;
	int ends[2];

	/* The kernel counts for each user, so every run has a user of its own. */
	if (setgid(60000) || setresuid(60000 + getpid(), 60000 + getpid(), 0))
		return -1;
	for (; wanted > 0; wanted -= size) {
		while (size > wanted)
			size /= 2;
		if (pipe(ends) || close(ends[0]) || fcntl(ends[1], F_SETPIPE_SZ, size * 4096) < 0)
			return -1;
	}
	return 0;
}

/* Passes @count buffers through each of two empty pipes, so that their ring indexes grow. */
static int wear_pipes(long in1, long out1, long in2, long out2, long count)
{
	char bytes[16];

	while (count > 0) {
		long batch = count < 16 ? count : 16;

		if (vmsplice(out1, pieces(data(batch), batch, batch), batch, SPLICE_F_NONBLOCK) < 0)
			return -1;
		for (;;) {
			if (splice(in1, NULL, out2, NULL, batch, SPLICE_F_NONBLOCK) < 0)
				return -1;
			count -= batch;
			if (count < batch)
				break;
			if (splice(in2, NULL, out1, NULL, batch, SPLICE_F_NONBLOCK) < 0)
				return -1;
		}
		if (read(in2, bytes, sizeof(bytes)) < 0)
			return -1;
	}
	return 0;
}

static pthread_t threads[MAX_THREADS];

static int thread_count;

static void do_nothing(int number)
{
}

/* Sends a signal to every call that is asleep. @flags is 0 or SA_RESTART. */
static int interrupt_sleepers(long flags)
{
	struct sigaction action = { .sa_handler = do_nothing, .sa_flags = flags };

	require(!sigaction(SIGUSR1, &action, NULL), "sigaction");
	for (int i = 0; i < thread_count; i++) {
		errno = pthread_kill(threads[i], SIGUSR1);
		require(!errno, "pthread_kill");
	}
	return 0;
}

/* These signals stay blocked, so that they wait until they are printed. */
static sigset_t watched_signals;

static void print_signals(void)
{
	siginfo_t info;

	while (sigtimedwait(&watched_signals, &info, &(struct timespec){}) > 0) {
		if (info.si_signo == SIGRTMIN)
			printf("  %d signal: SIGRTMIN with band %#lx\n", step, info.si_band);
		else
			printf("  %d signal: SIG%s\n", step, sigabbrev_np(info.si_signo));
	}
}

static long count_sleeps(void)
{
	struct rusage usage;

	require(!getrusage(RUSAGE_THREAD, &usage), "getrusage");
	return usage.ru_nvcsw;
}

static void make_and_print_call(void)
{
	long sleeps_before = count_sleeps();

	call.number = step;
	call.printer_count = 0;
	call.result = make_call(call.number);
	if (call.result != -1)
		printf("  %d result: %ld\n", call.number, call.result);
	else if (strerrorname_np(errno))
		printf("  %d result: %s\n", call.number, strerrorname_np(errno));
	else
		printf("  %d result: errno %d\n", call.number, errno);
	for (int i = 0; i < call.printer_count; i++)
		call.printers[i]();
	if (call.number != step)
		printf("  %d sleeps: %ld\n", call.number, count_sleeps() - sleeps_before);
	print_signals();
}

static sem_t next_call;

static int idle_threads;

static void *make_calls(void *unused)
{
	for (;;) {
		idle_threads++;
		while (sem_wait(&next_call))
			require(errno == EINTR, "sem_wait");
		idle_threads--;
		make_and_print_call();
	}
	return NULL;
}

static void add_thread(void)
{
	errno = thread_count < MAX_THREADS ? 0 : EAGAIN;
	if (!errno)
		errno = pthread_create(&threads[thread_count], NULL, make_calls, NULL);
	require(!errno, "pthread_create");
	errno = pthread_setschedprio(threads[thread_count++], 2);
	require(!errno, "pthread_setschedprio");
}

/*
 * The calls are made by real-time threads, on one CPU, at a higher priority than this thread's. So
 * whenever this thread runs, each call has returned or gone to sleep. Nothing depends on timing.
 */
static void run_scenario(int call_count)
{
	cpu_set_t one_cpu = {};

	CPU_SET(sched_getcpu(), &one_cpu);
	require(!sched_setaffinity(0, sizeof(one_cpu), &one_cpu), "sched_setaffinity");
	require(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }),
		"real-time scheduling, which needs root");
	/* Once there are threads, growing the table of descriptors would make a call sleep. */
	require(dup2(STDOUT_FILENO, 255) == 255 && !close(255), "dup2");
	memset(fd, -1, sizeof(fd));
	sigfillset(&watched_signals);
	sigdelset(&watched_signals, SIGUSR1);
	sigdelset(&watched_signals, SIGINT);
	require(!sigprocmask(SIG_BLOCK, &watched_signals, NULL), "sigprocmask");
	require(!sem_init(&next_call, 0, 0), "sem_init");

	for (step = 1; step <= call_count; step++) {
		printf("step %d\n", step);
		require(!fflush(stdout), "fflush");
		if (!idle_threads)
			add_thread();
		require(!sem_post(&next_call), "sem_post");
		print_signals();
	}
}
