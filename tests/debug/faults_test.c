// SPDX-License-Identifier: GPL-2.0-only
/* Uses the kernel's fault injection to fail the driver's allocations and user copies. */
#include "guest/module.h"
#include "program.h"

#define DEBUG	"/sys/kernel/debug/"

static int fail_nth;

static void set_up_injection(void)
{
	write_text(DEBUG "failslab/verbose", "0");
	write_text(DEBUG "failslab/ignore-gfp-wait", "N");
	write_text(DEBUG "fail_usercopy/verbose", "0");
	write_text(DEBUG "fail_page_alloc/verbose", "0");
	write_text(DEBUG "fail_page_alloc/ignore-gfp-wait", "N");
	write_text(DEBUG "fail_page_alloc/ignore-gfp-highmem", "N");
	write_text(DEBUG "fail_page_alloc/min-order", "0");
	fail_nth = must(open("/proc/thread-self/fail-nth", O_RDWR));
}

/* Makes this thread's @nth allocation or user copy from now on fail. */
static void arm(int nth)
{
	char text[16];
	int length = snprintf(text, sizeof(text), "%d", nth);

	must(pwrite(fail_nth, text, length, 0));
}

/* Returns whether the fault was injected. If it is still pending, it may hit the calls here. */
static bool disarm(void)
{
	char left[16] = {};
	bool fired = pread(fail_nth, left, sizeof(left) - 1, 0) > 0 && !atoi(left);

	while (pwrite(fail_nth, "0", 1, 0) < 0)
		;
	return fired;
}

TEST_F_TIMEOUT(module, each_fault_in_a_load, 900)
{
	int refused = 0, smaller = 0, nth = 0;
	int image = must(open(getenv("YESDEV_MODULE"), O_RDONLY));

	set_up_injection();
	for (bool fired = true; fired;) {
		int error, fd;

		unload_module();
		arm(++nth);
		error = error_of(syscall(SYS_finit_module, image, "", 0));
		fired = disarm();
		fd = open("/dev/yes", O_RDONLY);
		if (error)
			refused++;
		ASSERT_TRUE(!error || (fired && fd < 0));
		if (error)
			continue;
		ASSERT_LE(0, fd);
		if (config_of(fd).cache_size < MIB)
			smaller++;
		close(fd);
		ASSERT_TRUE(shared_cache_is_intact());
	}
	TH_LOG("%d faults: %d refusals, %d smaller caches", nth - 1, refused, smaller);
	EXPECT_LT(0, refused);
}

TEST(each_fault_in_an_open)
{
	int refused = 0, nth = 0;

	set_up_injection();
	for (bool fired = true; fired;) {
		int fd, error;

		arm(++nth);
		fd = open("/dev/yes", O_RDONLY);
		error = errno;
		fired = disarm();
		if (fd < 0) {
			refused++;
			EXPECT_TRUE(error == ENOMEM || error == EFAULT);
			continue;
		}
		EXPECT_TRUE(delivers(fd, DEFAULT, 0, 9));
		close(fd);
	}
	/* open() allocates at least the path name, the struct file and the struct yes_file. */
	EXPECT_LE(3, refused);
}

TEST(each_fault_in_a_configuration)
{
	int no_memory = 0, bad_copies = 0, smaller = 0, nth = 0;

	set_up_injection();
	/* The slab allocator sometimes takes a new page, which shifts the count, so repeat. */
	for (int passes = 0; passes < 10;) {
		int fd = open_device(), error;

		arm(++nth);
		error = set_pattern(fd, ODD);
		if (!disarm()) {
			ASSERT_EQ(0, error);
			nth = 0;
			passes++;
		}
		if (error == ENOMEM)
			no_memory++;
		if (error == EFAULT)
			bad_copies++;
		ASSERT_TRUE(!error || error == ENOMEM || error == EFAULT);
		/* A refusal leaves the file free to be configured. */
		if (error)
			ASSERT_EQ(0, set_pattern(fd, ODD));
		if (config_of(fd).cache_size <= 128 * KIB)
			smaller++;
		EXPECT_TRUE(delivers(fd, ODD, 0, MIB));
		close(fd);
	}
	EXPECT_LT(0, no_memory);
	EXPECT_LT(0, bad_copies);
	EXPECT_LT(0, smaller);
}

TEST(each_fault_in_a_sink)
{
	int no_memory = 0, bad_copies = 0, nth = 0;

	set_up_injection();
	for (int passes = 0; passes < 10;) {
		int fd = open_pattern(ODD), sink, error;

		arm(++nth);
		sink = ioctl(fd, YESDEV_OPEN_SINK, 0);
		error = sink < 0 ? errno : error_of(write(sink, ODD.bytes, ODD.size));
		if (!disarm()) {
			ASSERT_EQ(0, error);
			nth = 0;
			passes++;
		}
		if (error == ENOMEM)
			no_memory++;
		if (error == EFAULT)
			bad_copies++;
		ASSERT_TRUE(!error || error == ENOMEM || error == EFAULT);
		if (sink >= 0)
			ASSERT_EQ(ODD.size, write(sink, ODD.bytes, ODD.size));
		close(sink);
		close(fd);
	}
	/* Each of the 10 passes fails the allocation of the sink, and that of its struct file. */
	EXPECT_LE(20, no_memory);
	EXPECT_LT(0, bad_copies);
}

TEST(each_fault_in_a_page_fault)
{
	int nth = 0, fd = open_device();

	set_up_injection();
	for (bool fired = true; fired;) {
		/* So large that its middle has no page table yet. */
		char *start = mmap(NULL, 64 * MIB, PROT_READ, MAP_SHARED, fd, 0);
		char *middle = start + 32 * MIB;
		char seen;

		ASSERT_NE(MAP_FAILED, start);
		arm(++nth);
		/* The kernel retries a fault that found no memory. */
		seen = __atomic_load_n(middle, __ATOMIC_RELAXED);
		fired = disarm();
		EXPECT_EQ('y', seen);
		EXPECT_TRUE(matches(DEFAULT, 0, middle, MIB));
		munmap(start, 64 * MIB);
	}
	EXPECT_LT(1, nth);
}

/* From now on, page allocations of @order or more fail for this process and its children. */
static void fail_allocations_from_order(const char *order)
{
	write_text(DEBUG "fail_page_alloc/min-order", order);
	write_text(DEBUG "fail_page_alloc/task-filter", "Y");
	write_text(DEBUG "fail_page_alloc/times", "-1");
	write_text(DEBUG "fail_page_alloc/probability", "100");
	write_text("/proc/self/make-it-fail", "1");
}

TEST_F(module, loads_with_any_smaller_cache_and_yes_still_works)
{
	struct pattern line = line_of(64 * KIB);
	int ends[2];

	set_up_injection();
	/* The kernel itself needs the lower orders. The line's cache needs order 4. */
	for (char order[] = "8"; *order >= '4'; --*order) {
		int fd;

		must(-unload_module());
		fail_allocations_from_order(order);
		ASSERT_EQ(0, load_module(""));
		fd = open_device();
		EXPECT_EQ(PAGE << (atoi(order) - 1), config_of(fd).cache_size);
		close(fd);
		EXPECT_TRUE(shared_cache_is_intact());
	}
	EXPECT_EQ(ENOMEM, set_pattern(open_device(), line));
	make_pipe(ends, 0);
	start_yes(line, ends[1], NULL);
	EXPECT_TRUE(delivers(ends[0], line, 0, 2 * MIB));
	write_text(DEBUG "fail_page_alloc/probability", "0");
}

TEST_F(module, smaller_cache_is_charged_at_its_actual_size)
{
	int count = 0;

	set_up_injection();
	write_text(PARAMETERS "user_hard_mib", "1");
	fail_allocations_from_order("5");
	must(setresuid(NOBODY, NOBODY, 0));
	while (set_pattern(open_device(), line_of(16 * PAGE)) == 0)
		count++;
	must(setresuid(0, 0, 0));
	EXPECT_EQ(MIB / (16 * PAGE), count);
	write_text(DEBUG "fail_page_alloc/probability", "0");
}

TEST_HARNESS_MAIN
