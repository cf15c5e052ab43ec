// SPDX-License-Identifier: GPL-2.0-only
/* Tests that every system call that reads the device gives the bytes for its position. */
#include <pthread.h>
#include <sched.h>
#include <sys/sendfile.h>
#include <sys/uio.h>

#include "harness.h"
#include "program.h"

#define SIZE		300001
#define LARGE_OFFSET	((1LL << 40) + 5)

FIXTURE(read_method) {
	int fd;
	int pipe[2];
	char *buffer;
};

FIXTURE_SETUP(read_method)
{
	self->fd = open_pattern(ODD);
	self->buffer = allocate(SIZE);
	make_pipe(self->pipe, MIB);
}

FIXTURE_TEARDOWN(read_method)
{
}

TEST_F(read_method, readv)
{
	struct iovec parts[] = { { self->buffer, 1 }, { NULL, 0 }, { self->buffer + 1, SIZE - 1 } };

	ASSERT_EQ(SIZE, readv(self->fd, parts, 3));
	EXPECT_TRUE(matches(ODD, 0, self->buffer, SIZE));
	EXPECT_TRUE(delivers(self->fd, ODD, SIZE, 99));
}

TEST_F(read_method, pread)
{
	ASSERT_EQ(SIZE, pread(self->fd, self->buffer, SIZE, LARGE_OFFSET));
	EXPECT_TRUE(matches(ODD, LARGE_OFFSET, self->buffer, SIZE));
	EXPECT_EQ(0, lseek(self->fd, 0, SEEK_CUR));
}

/* The scheduler interrupts a task only if another wants its CPU. */
static void start_cpu_hog(void)
{
	stay_on_one_cpu();
	if (!fork_child())
		for (;;)
			;
}

TEST_F(read_method, nowait_reads_always_give_something)
{
	struct iovec all = { self->buffer, SIZE };
	off_t position = 0;

	start_cpu_hog();
	/* Long enough for the scheduler to cut some of them short. */
	for (int i = 0; i < 500; i++) {
		ssize_t got = preadv2(self->fd, &all, 1, -1, RWF_NOWAIT);

		ASSERT_LT(0, got);
		ASSERT_TRUE(matches(ODD, position, self->buffer, i % 50 ? 99 : got));
		position += got;
	}
}

TEST_F(read_method, non_blocking_read)
{
	must(fcntl(self->fd, F_SETFL, O_NONBLOCK));
	ASSERT_EQ(SIZE, read(self->fd, self->buffer, SIZE));
	EXPECT_TRUE(matches(ODD, 0, self->buffer, SIZE));
}

TEST_F(read_method, splice_with_an_offset)
{
	loff_t offset = LARGE_OFFSET;

	ASSERT_EQ(SIZE, splice(self->fd, &offset, self->pipe[1], NULL, SIZE, 0));
	EXPECT_EQ(LARGE_OFFSET + SIZE, offset);
	EXPECT_EQ(0, lseek(self->fd, 0, SEEK_CUR));
	EXPECT_TRUE(delivers(self->pipe[0], ODD, LARGE_OFFSET, SIZE));
}

TEST_F(read_method, tee)
{
	int copy[2];

	make_pipe(copy, MIB);
	ASSERT_EQ(SIZE, splice(self->fd, NULL, self->pipe[1], NULL, SIZE, 0));
	ASSERT_EQ(SIZE, tee(self->pipe[0], copy[1], SIZE, 0));
	EXPECT_TRUE(delivers(copy[0], ODD, 0, SIZE));
	EXPECT_TRUE(delivers(self->pipe[0], ODD, 0, SIZE));
}

/* How many reads began at each offset in the pattern. All threads and processes share this. */
static int *reads_at_offset;

static void *read_shared(void *fd)
{
	char bytes[5];

	for (int i = 0; i < 5000; i++) {
		size_t offset;

		must(read((long)fd, bytes, 5) == 5 ? 0 : -1);
		offset = strcspn(ODD.bytes, (char[]){ bytes[0], '\0' });
		__atomic_add_fetch(&reads_at_offset[offset], 1, __ATOMIC_RELAXED);
	}
	return NULL;
}

TEST_F(read_method, readers_of_one_file_neither_lose_nor_repeat_bytes)
{
	int wanted[13] = {};
	pthread_t thread;
	pid_t child;

	reads_at_offset = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			       -1, 0);
	ASSERT_NE(MAP_FAILED, reads_at_offset);
	/* Two processes read, with two threads each. */
	child = fork_child();
	ASSERT_EQ(0, pthread_create(&thread, NULL, read_shared, (void *)(long)self->fd));
	read_shared((void *)(long)self->fd);
	pthread_join(thread, NULL);
	if (!child)
		_exit(0);
	ASSERT_EQ(0, status_of(child));

	EXPECT_EQ(4 * 5000 * 5, lseek(self->fd, 0, SEEK_CUR));
	for (int i = 0; i < 4 * 5000; i++)
		wanted[i * 5 % 13]++;
	EXPECT_EQ(0, memcmp(wanted, reads_at_offset, sizeof(wanted)));
}

TEST_F(read_method, position_never_overflows)
{
	const off_t start = (1LL << 62) - 7;

	for (int spliced = 0; spliced < 2; spliced++) {
		off_t wrapped;

		must(lseek(self->fd, start, SEEK_SET));
		if (spliced)
			ASSERT_EQ(99, splice(self->fd, NULL, self->pipe[1], NULL, 99, 0));
		EXPECT_TRUE(delivers(spliced ? self->pipe[0] : self->fd, ODD, start, 99));

		wrapped = lseek(self->fd, 0, SEEK_CUR);
		EXPECT_LE(1LL << 61, wrapped);
		EXPECT_GT((1LL << 61) + 13, wrapped);
		ASSERT_EQ(wrapped - 50, lseek(self->fd, -50, SEEK_CUR));
		EXPECT_TRUE(delivers(self->fd, ODD, start + 49, 99));
	}
	ASSERT_EQ(99, pread(self->fd, self->buffer, 99, INT64_MAX - 99));
	EXPECT_TRUE(matches(ODD, INT64_MAX - 99, self->buffer, 99));
}

static void open_pipe(int ends[2])
{
	make_pipe(ends, 0);
}

static void open_file(int ends[2])
{
	char path[64];

	ends[1] = must(memfd_create("output", 0));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", ends[1]);
	ends[0] = must(open(path, O_RDONLY));
}

static void open_unix(int ends[2])
{
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
}

FIXTURE(forward_to) {
	int fd;
	int ends[2];
};

FIXTURE_VARIANT(forward_to) {
	void (*open)(int ends[2]);
};

FIXTURE_VARIANT_ADD(forward_to, pipe) { open_pipe };
FIXTURE_VARIANT_ADD(forward_to, file) { open_file };
FIXTURE_VARIANT_ADD(forward_to, unix_socket) { open_unix };
FIXTURE_VARIANT_ADD(forward_to, tcp) { make_tcp_pair };

FIXTURE_SETUP(forward_to)
{
	self->fd = open_pattern(ODD);
	variant->open(self->ends);
	must(fcntl(self->ends[1], F_SETFL, O_NONBLOCK));
}

FIXTURE_TEARDOWN(forward_to)
{
}

TEST_F(forward_to, splice_and_then_write)
{
	int staging[2];

	make_pipe(staging, MIB);
	ASSERT_EQ(MIB, splice(self->fd, NULL, staging[1], NULL, MIB, 0));
	for (ssize_t done = 0, sent; done < MIB; done += sent) {
		/* The write that follows must not be merged into the cache's pages. */
		sent = splice(staging[0], NULL, self->ends[1], NULL, MIN(MIB - done, 30011), 0);
		ASSERT_LT(0, sent);
		ASSERT_EQ(4, write(self->ends[1], "XXXX", 4));
		ASSERT_TRUE(delivers(self->ends[0], ODD, done, sent));
		ASSERT_TRUE(delivers(self->ends[0], PATTERN("X"), 0, 4));
	}
	EXPECT_TRUE(delivers(self->fd, ODD, MIB, MIB));
}

TEST_F(forward_to, sendfile)
{
	for (ssize_t done = 0, sent; done < MIB; done += sent) {
		sent = sendfile(self->ends[1], self->fd, NULL, SIZE);
		if (sent < 0 && errno == EINVAL && kernel_before(6, 0))
			SKIP(return, "this kernel lacks sendfile from a character device");
		ASSERT_LT(0, sent);
		ASSERT_TRUE(delivers(self->ends[0], ODD, done, sent));
	}
	EXPECT_EQ(0, fd_number(self->fd, "copy_bytes:"));
}

TEST_HARNESS_MAIN
