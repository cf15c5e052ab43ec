// SPDX-License-Identifier: GPL-2.0-only
/* Tests mmap() of the device, and that no mapping can be used to modify a cache. */
#include <sys/uio.h>

#include "harness.h"
#include "support.h"

#define EIGHT_BYTES	PATTERN("1234567\n")
#define SIZE	(MIB + 3 * PAGE + 5)

FIXTURE(map) {
	int fd;
	char *bytes;
};

FIXTURE_VARIANT(map) {
	int type;
};

FIXTURE_VARIANT_ADD(map, shared) { MAP_SHARED };
FIXTURE_VARIANT_ADD(map, private) { MAP_PRIVATE };

FIXTURE_SETUP(map)
{
	self->fd = open_pattern(EIGHT_BYTES);
	self->bytes = mmap(NULL, SIZE, PROT_READ, variant->type, self->fd, 5 * PAGE);
	ASSERT_NE(MAP_FAILED, self->bytes);
}

FIXTURE_TEARDOWN(map)
{
}

TEST_F(map, is_correct_after_close_and_fork)
{
	pid_t child;

	close(self->fd);
	EXPECT_EQ('1', self->bytes[7 * PAGE]);
	child = fork_child();
	if (!child)
		_exit(!matches(EIGHT_BYTES, 5 * PAGE, self->bytes, SIZE));
	EXPECT_EQ(0, status_of(child));
	must(munmap(self->bytes + PAGE, PAGE));
	EXPECT_TRUE(matches(EIGHT_BYTES, 7 * PAGE, self->bytes + 2 * PAGE, SIZE - 2 * PAGE));
}

TEST_F(map, takes_patterns_that_divide_a_page)
{
	for (size_t size = 1; size <= PAGE; size *= 4) {
		struct pattern pattern = random_pattern(size);
		char *bytes = mmap(NULL, SIZE, PROT_READ, variant->type, open_pattern(pattern), 0);

		ASSERT_NE(MAP_FAILED, bytes);
		EXPECT_TRUE(matches(pattern, 0, bytes, SIZE));
	}
}

TEST_F(map, costs_only_page_tables)
{
	long long before = read_number("/proc/self/status", "VmRSS:");
	int fd = open_device();
	char *bytes = mmap(NULL, 1024 * MIB, PROT_READ, variant->type, fd, 0);

	ASSERT_NE(MAP_FAILED, bytes);
	for (int i = 1; i < 1024 * MIB; i += MIB)
		ASSERT_EQ('\n', bytes[i]);
	/* VmRSS is in KiB. The touched pages would add 4 MiB, and libc may add 1 MiB. */
	EXPECT_GT(before + 3 * KIB, read_number("/proc/self/status", "VmRSS:"));
	EXPECT_EQ(EBUSY, set_pattern(fd, ODD));
}

TEST_F(map, refuses_other_streams)
{
	const int fds[] = { open_pattern(ODD), open_pattern(random_pattern(2 * PAGE)),
			    open_finite(EIGHT_BYTES, MIB) };

	for (int i = 0; i < ARRAY_SIZE(fds); i++)
		EXPECT_EQ(ENODEV, error_of(mmap(NULL, PAGE, PROT_READ, variant->type, fds[i], 0)));
}

TEST_F(map, is_never_writable_or_executable)
{
	int fd = open_device();

	EXPECT_EQ(EACCES, error_of(mmap(NULL, PAGE, PROT_WRITE, variant->type, fd, 0)));
	EXPECT_EQ(EPERM, error_of(mmap(NULL, PAGE, PROT_READ | PROT_EXEC, variant->type, fd, 0)));
	EXPECT_EQ(0, set_pattern(fd, ODD));
	EXPECT_EQ(EACCES, error_of(mprotect(self->bytes, PAGE, PROT_READ | PROT_WRITE)));
	EXPECT_EQ(EACCES, error_of(mprotect(self->bytes, PAGE, PROT_READ | PROT_EXEC)));
}

TEST_F(map, cannot_be_written_by_the_kernel)
{
	struct iovec local = { "X", 1 }, mapped = { self->bytes, 1 };
	int memory = must(open("/proc/self/mem", O_RDWR)), ends[2];

	ASSERT_EQ('1', *self->bytes);
	make_pipe(ends, 0);
	EXPECT_EQ(EFAULT, error_of(read(open_device(), self->bytes, 1)));
	EXPECT_EQ(EIO, error_of(pwrite(memory, "X", 1, (uintptr_t)self->bytes)));
	EXPECT_EQ(-1, process_vm_writev(getpid(), &local, 1, &mapped, 1, 0));
	EXPECT_EQ(EFAULT, error_of(vmsplice(ends[1], &mapped, 1, 0)));
	EXPECT_TRUE(delivers(self->fd, EIGHT_BYTES, 0, PAGE));
}

TEST_F_SIGNAL(map, store_raises_sigsegv, SIGSEGV)
{
	/* Read first, so that the store hits the page table entry that the driver installed. */
	if (*self->bytes == '1')
		*self->bytes = 'X';
}

TEST_HARNESS_MAIN
