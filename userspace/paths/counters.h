/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading the kernel's counters, on which the checks for leaks, copies and crashes depend. If one
 * is missing, its check cannot tell, so these functions say so and exit with CANNOT_TELL.
 */
#ifndef COUNTERS_H
#define COUNTERS_H

/* With this exit status, git bisect skips a revision. */
#define CANNOT_TELL	125
#define VMSTAT_PATH	"/proc/vmstat"

/* Only the difference between two results has a meaning. */
long long count_pages_in_use(const char *vmstat_path);
/* Returns how many references to the device's pages are held by pipes and sockets. */
long long count_cache_references(int device);
/* Returns how many bytes have reached the sink without being copied. */
long long count_zero_copy_bytes(int sink);
/* An oops or a warning sets a new flag. */
long long read_taint_flags(void);

#endif
