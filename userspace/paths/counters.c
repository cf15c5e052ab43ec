// SPDX-License-Identifier: GPL-2.0-only
/* Reading the kernel's counters, on which the checks for leaks, copies and crashes depend. */
#include <errno.h>
#include <stdlib.h>

#include "counters.h"
#include "lib/cli.h"
#include "lib/device.h"
#include "lib/proc_number.h"

#define TAINT_PATH	"/proc/sys/kernel/tainted"

#define cannot_tell(...)	(complain(__VA_ARGS__), exit(CANNOT_TELL))

static long long sum_vmstat(const char *path, const char *prefix)
{
	long long sum;

	if (sum_proc_numbers(path, prefix, &sum))
		return sum;
	if (errno != ENODATA)
		cannot_tell(errno, "cannot check for leaks: %s", path);
	cannot_tell(0, "cannot check for leaks: %s has no %s counter; set CONFIG_VM_EVENT_COUNTERS",
		    path, prefix);
}

long long count_pages_in_use(const char *vmstat_path)
{
	long long allocations = sum_vmstat(vmstat_path, "pgalloc_");
	long long frees = sum_vmstat(vmstat_path, "pgfree");
	long long slab_pages = sum_vmstat(vmstat_path, "nr_slab_");

	/* Slab pages are left out, because a slab cache keeps them after its objects are freed. */
	return allocations - frees - slab_pages;
}

long long count_cache_references(int device)
{
	long long count;

	if (!read_fdinfo_number(device, "cache_references:", &count))
		cannot_tell(errno, "cannot check for leaks: cache_references in fdinfo");
	return count;
}

long long count_zero_copy_bytes(int sink)
{
	uint64_t count = count_referenced(sink);

	if (count == UINT64_MAX)
		cannot_tell(errno, "cannot check for copies: reference_bytes in fdinfo");
	return count;
}

long long read_taint_flags(void)
{
	long long flags;

	if (!read_proc_number(TAINT_PATH, "", &flags))
		cannot_tell(errno, "cannot check for crashes: " TAINT_PATH);
	return flags;
}
