/* SPDX-License-Identifier: GPL-2.0-only */
/* The two types in yesdev.h, for a system without the kernel's headers. */
#include <stdint.h>

#define __u32		uint32_t
#define __aligned_u64	uint64_t __attribute__((aligned(8)))
