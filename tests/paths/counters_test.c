// SPDX-License-Identifier: GPL-2.0-only
/* A check of "make paths" whose counter is missing says that it cannot tell, and never passes. */
#include <stdio.h>

#include "harness.h"
#include "paths/counters.h"
#include "support.h"

/* Linux shows the first three lines always, and the rest only with CONFIG_VM_EVENT_COUNTERS. */
#define PAGE_STATES	"nr_free_pages 9999\nnr_slab_reclaimable 1\nnr_slab_unreclaimable 2\n"
#define EVENT_COUNTERS	"pgalloc_dma 4000\npgalloc_normal 500\npgfree 60\n"

FIXTURE(counters) {
	int file;		/* it stands in for /proc/vmstat, the device or the sink */
	char path[32];
	int errors;		/* a child's standard error */
	char errors_path[32];
};

FIXTURE_SETUP(counters)
{
	self->file = must(memfd_create("vmstat", 0));
	self->errors = must(memfd_create("errors", 0));
	snprintf(self->path, sizeof(self->path), "/proc/self/fd/%d", self->file);
	snprintf(self->errors_path, sizeof(self->errors_path), "/proc/self/fd/%d", self->errors);
}

FIXTURE_TEARDOWN(counters)
{
}

/* Makes @call in a child, which must say @message and exit with status 125. */
#define EXPECT_CANNOT_TELL(call, message)					\
	do {									\
		pid_t pid = fork_child();					\
										\
		if (pid == 0) {							\
			must(dup2(self->errors, STDERR_FILENO));		\
			(call);							\
			_exit(0);						\
		}								\
		EXPECT_EQ(125, status_of(pid));					\
		EXPECT_TRUE(file_contains(self->errors_path, message));		\
	} while (0)

TEST_F(counters, pages_in_use_are_allocations_less_frees_and_slabs)
{
	write_text(self->path, PAGE_STATES EVENT_COUNTERS);
	EXPECT_EQ(4437, count_pages_in_use(self->path));
}

TEST_F(counters, leak_check_cannot_tell_without_event_counters)
{
	write_text(self->path, PAGE_STATES);
	EXPECT_CANNOT_TELL(count_pages_in_use(self->path), "set CONFIG_VM_EVENT_COUNTERS");
}

TEST_F(counters, leak_check_cannot_tell_without_cache_references)
{
	EXPECT_CANNOT_TELL(count_cache_references(self->file), "cannot check for leaks");
}

TEST_F(counters, copy_check_cannot_tell_without_reference_bytes)
{
	EXPECT_CANNOT_TELL(count_zero_copy_bytes(self->file), "cannot check for copies");
}

TEST_HARNESS_MAIN
