// SPDX-License-Identifier: GPL-2.0-only
/* Tests that a pipe, socket or file that holds a cache's pages cannot be used to modify them. */
#include <sys/uio.h>

#include "harness.h"
#include "program.h"

#define SIZE	1001

FIXTURE(cache_held) {
	int fd, pipe[2];
};

FIXTURE_VARIANT(cache_held) {
	struct pattern pattern;
	bool is_private;
};

FIXTURE_VARIANT_ADD(cache_held, shared) { { "y\n", 2 }, false };
FIXTURE_VARIANT_ADD(cache_held, private) { { "0123456789ab\n", 13 }, true };

FIXTURE_SETUP(cache_held)
{
	become_nobody();
	self->fd = variant->is_private ? open_pattern(variant->pattern) : open_device();
	make_pipe(self->pipe, 0);
	ASSERT_EQ(SIZE, splice(self->fd, NULL, self->pipe[1], NULL, SIZE, 0));
}

/* This is the main check of each test: the whole cache must still hold the pattern. */
FIXTURE_TEARDOWN(cache_held)
{
	int ends[2];

	make_pipe(ends, MIB);
	for (loff_t position = 0; position < 2 * MIB;) {
		loff_t start = position;

		must(splice(self->fd, &position, ends[1], NULL, MIB, 0));
		ASSERT_TRUE(delivers(ends[0], variant->pattern, start, position - start));
	}
}

/* @ends holds SIZE spliced bytes. A write must follow them, and not be merged into the cache. */
static void check_write_after_splice(struct __test_metadata *_metadata, struct pattern pattern,
				     int ends[2])
{
	ASSERT_EQ(4, write(ends[1], "XXXX", 4));
	EXPECT_TRUE(delivers(ends[0], pattern, 0, SIZE));
	EXPECT_TRUE(delivers(ends[0], PATTERN("X"), 0, 4));
}

TEST_F(cache_held, by_a_pipe)
{
	check_write_after_splice(_metadata, variant->pattern, self->pipe);
}

/* A slot that held a mergeable buffer must not keep that flag when it gets a cache's page. */
TEST_F(cache_held, by_a_slot_that_was_written_before)
{
	int ends[2];

	make_pipe(ends, 2 * PAGE);
	for (int i = 0; i < 3; i++) {
		ASSERT_EQ(1, write(ends[1], "X", 1));
		ASSERT_TRUE(delivers(ends[0], PATTERN("X"), 0, 1));
	}
	ASSERT_EQ(SIZE, splice(self->fd, &(loff_t){ 0 }, ends[1], NULL, SIZE, 0));
	check_write_after_splice(_metadata, variant->pattern, ends);
	ASSERT_EQ(SIZE, tee(self->pipe[0], ends[1], SIZE, 0));
	check_write_after_splice(_metadata, variant->pattern, ends);
}

TEST_F(cache_held, by_a_socket)
{
	int ends[2];

	must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(SIZE, splice(self->pipe[0], NULL, ends[1], NULL, SIZE, SPLICE_F_MORE));
		check_write_after_splice(_metadata, variant->pattern, ends);
		must(splice(self->fd, &(loff_t){ 0 }, self->pipe[1], NULL, SIZE, 0));
		make_tcp_pair(ends);
	}
}

TEST_F(cache_held, by_a_file)
{
	int file = must(memfd_create("output", 0));
	char *bytes;

	must(splice(self->fd, NULL, self->pipe[1], NULL, 2 * PAGE, 0));
	must(splice(self->pipe[0], NULL, file, NULL, 2 * PAGE, SPLICE_F_MOVE));
	ASSERT_EQ(4, pwrite(file, "XXXX", 4, 0));
	bytes = mmap(NULL, 2 * PAGE, PROT_WRITE, MAP_SHARED, file, 0);
	ASSERT_NE(MAP_FAILED, bytes);
	memset(bytes, 'X', 2 * PAGE);
}

TEST_F(cache_held, by_vmsplice)
{
	struct iovec memory = { allocate(PAGE), PAGE };

	ASSERT_EQ(SIZE, vmsplice(self->pipe[0], &memory, 1, SPLICE_F_GIFT));
	memset(memory.iov_base, 'X', PAGE);
}

TEST_HARNESS_MAIN
