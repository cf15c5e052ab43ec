// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests that exhaust or measure all of a guest's memory. They need a kernel without sanitizers,
 * whose overhead would distort the figures.
 */
#include "guest/module.h"
#include "program.h"

/* Returns the free memory, including the per-CPU page lists, which MemFree leaves out. */
static long long free_bytes(void)
{
	FILE *zones = fopen("/proc/zoneinfo", "r");
	long long pages = 0, count;
	char line[200];

	while (fgets(line, sizeof(line), zones))
		if (sscanf(line, " count: %lld", &count) == 1)
			pages += count;
	fclose(zones);
	return pages * PAGE + read_number("/proc/meminfo", "MemFree:") * KIB;
}

/* Leave bytes of both kinds of cache in a pipe and a socket, and read them after a reload. */
static void reload_with_bytes_queued(void)
{
	int pipes[2][2], sockets[2][2];

	for (int i = 0; i < 2; i++) {
		int fd = i ? open_pattern(ODD) : open_device();

		make_pipe(pipes[i], 0);
		must(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets[i]));
		must(splice(fd, NULL, pipes[i][1], NULL, 20000, 0));
		must(splice(pipes[i][0], NULL, sockets[i][1], NULL, 10000, 0));
		close(fd);
	}
	must(-unload_module());
	must(-load_module(""));
	for (int i = 0; i < 2; i++) {
		must(delivers(sockets[i][0], i ? ODD : DEFAULT, 0, 10000) ? 0 : -1);
		must(delivers(pipes[i][0], i ? ODD : DEFAULT, 10000, 10000) ? 0 : -1);
		for (int end = 0; end < 2; end++) {
			close(pipes[i][end]);
			close(sockets[i][end]);
		}
	}
}

static long long free_after_reloads(int count)
{
	while (count--)
		reload_with_bytes_queued();
	/* Modules are freed after a grace period. */
	sleep(3);
	write_text("/proc/sys/vm/drop_caches", "3");
	return free_bytes();
}

TEST_F_TIMEOUT(module, memory_returns_after_1000_reloads, 900)
{
	/* The first reloads only warm up the kernel's own caches. */
	long long before = free_after_reloads(50);
	long long lost = before - free_after_reloads(1000);

	TH_LOG("%lld KiB less is free", lost / KIB);
	/* Allow half a page for each load. On the debug kernel, kmemleak finds smaller leaks. */
	EXPECT_GT(2 * MIB, lost);
	EXPECT_TRUE(shared_cache_is_intact());
}

/*
 * Compaction cannot move the pages of a pipe. So allocate nearly all memory alternately to two sets
 * of pipes, and then free one set.
 */
static void fragment_memory(void)
{
	const int pipe_size = 32 * MIB, piece = 4 * PAGE;
	char *bytes = allocate(piece);
	int freed[1000][2], count;

	for (count = 0; read_number("/proc/meminfo", "MemAvailable:") > 96 * KIB; count++) {
		int kept[2];

		make_pipe(kept, pipe_size);
		make_pipe(freed[count], pipe_size);
		for (int filled = 0; filled < pipe_size; filled += piece) {
			must(write(kept[1], bytes, piece));
			must(write(freed[count][1], bytes, piece));
		}
	}
	while (count--) {
		close(freed[count][0]);
		close(freed[count][1]);
	}
}

TEST_F_TIMEOUT(module, loads_and_serves_in_fragmented_memory, 300)
{
	int pins[2], ends[2], fd;

	make_pipe(pins, 8192 * PAGE);
	fragment_memory();
	for (fd = open_pattern(ODD); config_of(fd).cache_size > 128 * KIB; fd = open_pattern(ODD))
		pin_cache(fd, pins[1]);
	EXPECT_TRUE(delivers(fd, ODD, 0, MIB));
	close(fd);

	/*
	 * Unloading frees a block of 1 MiB, and compaction may make a few more. Pin each such cache
	 * and reload, until the module has to accept a smaller one.
	 */
	for (fd = open_device(); config_of(fd).cache_size >= MIB; fd = open_device()) {
		/* This must be a large buffer, since a small one would pin only the small cache. */
		must(splice(fd, NULL, pins[1], NULL, MIB, 0));
		close(fd);
		must(-unload_module());
		ASSERT_EQ(0, load_module(""));
	}
	TH_LOG("a cache of %u bytes, with %lld MiB free", config_of(fd).cache_size,
	       free_bytes() / MIB);
	EXPECT_LT(256 * MIB, free_bytes());
	EXPECT_TRUE(shared_cache_is_intact());
	make_pipe(ends, 0);
	start_yes(DEFAULT, ends[1], NULL);
	EXPECT_TRUE(delivers(ends[0], DEFAULT, 0, 16 * MIB));
}

TEST_HARNESS_MAIN
